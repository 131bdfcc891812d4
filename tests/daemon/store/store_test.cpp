#include "daemon/store/store.h"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <random>
#include <sstream>

#include "daemon/store/schema.h"
#include "daemon/store/statements.h"
#include "daemon/store/store_reader.h"
#include "models/plan/knobs.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

CompileKey compile_of(const std::string& unit, const std::string& flag = "-O3") {
  CompileKey compile;
  compile.compiler = "clang 22.1.8";
  compile.codegen_flags.push_back(flag);
  Source& source = compile.sources.emplace_back();
  source.unit = unit;
  source.digest = "text";
  return compile;
}

Plan plan_for(const std::string& unit, const std::string& fingerprint, int width) {
  return {
      {{.unit = unit, .function = "f", .fingerprint = fingerprint, .knob = knob::kVectorizeWidth},
       width}};
}

StoredOverride stored(const std::string& project, const Plan& plan) {
  return {{plan.begin()->first, plan.begin()->second}, 0, 0, project, "cpu", "clang 22.1.8", "-O3"};
}

Plan served(Store& store, const CompileKey& compile, const std::string& project = "ours",
            const std::string& target = "cpu") {
  return store.served()
      .plan({.compile = compile, .target = target, .marks = {"unknown", project}})
      .plan.overrides;
}

class StoreTest : public testing::Test {
 protected:
  StoreTest() { fs::create_directories(folder); }
  ~StoreTest() override { fs::remove_all(folder); }

  static std::int64_t publish(Store& store, const PlanChange& change) {
    Job job{.state = JobState::kDone, .target = "cpu"};
    store.queue_job(job, {});
    store.publish(job, change);
    return job.id;
  }
  static std::int64_t publish(Store& store, const Plan& plan, const std::string& project = "ours") {
    return publish(store, {{stored(store.enrol({.id = project}), plan)}});
  }

 public:
  fs::path folder = fs::path(testing::TempDir()) / ("store-" + std::to_string(::getpid()));
  fs::path file = folder / "truecost.db";
};

TEST_F(StoreTest, ServesAPlanOnlyForItsTargetCompilerFlagsAndFile) {
  const Plan plan = plan_for("a.c", "one", 8);
  {
    Store store(file);
    publish(store, plan);
  }
  Store store(file);
  EXPECT_EQ(served(store, compile_of("a.c")), plan);
  EXPECT_TRUE(served(store, compile_of("a.c"), "ours", "other").empty());
  EXPECT_TRUE(served(store, compile_of("a.c", "-O2")).empty());
  EXPECT_TRUE(served(store, compile_of("b.c")).empty());
  CompileKey upgraded = compile_of("a.c");
  upgraded.compiler = "clang 22.1.9";
  EXPECT_TRUE(served(store, upgraded).empty());
}

TEST_F(StoreTest, ServesATemplatesPlanToEveryFileOfItsProjectAlone) {
  Store store(file);
  publish(store, plan_for("", "one", 8));
  publish(store, plan_for("", "one", 2), "theirs");
  EXPECT_EQ(served(store, compile_of("b.cpp")), plan_for("", "one", 8));
  EXPECT_EQ(served(store, compile_of("b.cpp"), "theirs"), plan_for("", "one", 2));
  EXPECT_TRUE(served(store, compile_of("b.cpp"), "nobody's").empty());
}

TEST_F(StoreTest, ALaterJobReplacesThePlanOfTheSameCodeAndNotOfANamesake) {
  Store store(file);
  publish(store, plan_for("main.c", "one", 8));
  publish(store, plan_for("main.c", "another", 2));
  publish(store, plan_for("main.c", "one", 4));
  Plan expected = plan_for("main.c", "one", 4);
  expected.merge(plan_for("main.c", "another", 2));
  EXPECT_EQ(served(store, compile_of("main.c")), expected);
}

TEST_F(StoreTest, AnyOrderOfChangesKeepsProjectsApartAndCanBeTakenBack) {
  Store store(file);
  const std::array<std::string, 2> projects = {store.enrol({.id = "ours"}),
                                               store.enrol({.id = "theirs"})};
  const auto state = [&](const std::string& project) {
    std::map<std::string, std::int64_t> rows;
    for (const StoredOverride& each : store.served().of_project(project, "cpu"))
      EXPECT_TRUE(rows.emplace(each.fingerprint, each.id).second) << "two plans for one function";
    return rows;
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::map<std::string, std::vector<std::int64_t>> jobs;
  int taken_back = 0;
  for (int step = 0; step < 300; ++step) {
    const std::string& own = projects.at(step % 2);
    const std::string& other = projects.at(1 - (step % 2));
    const auto before = state(own);
    const auto others = state(other);
    const unsigned kind = jobs[own].size() < 3 ? 0 : random() % 5;
    const auto any_job = [&] { return jobs[own].at(jobs[own].size() - 1 - (random() % 3)); };
    try {
      if (kind < 2) {
        PlanChange change{
            {stored(own, plan_for("a.c", std::to_string(random() % 4), 1 << (random() % 4)))}};
        if (kind == 1 && !before.empty()) change.withdrawn = {before.begin()->second};
        const std::int64_t job = publish(store, change);
        jobs[own].push_back(job);
        const auto after = state(own);
        EXPECT_EQ(store.roll_back(0), job);
        EXPECT_EQ(state(own), before);
        store.undo_rollback(job);
        EXPECT_EQ(state(own), after);
      } else if (kind < 4) {
        store.roll_back(any_job());
        ++taken_back;
      } else {
        store.undo_rollback(any_job());
      }
    } catch (const Error& refusal) {
      EXPECT_GE(kind, 2U) << refusal.what();
      EXPECT_EQ(state(own), before);
    }
    state(own);
    EXPECT_EQ(state(other), others);
  }
  EXPECT_GT(taken_back, 20);
}

TEST_F(StoreTest, KeepsNamesAsText) {
  Store store(file);
  const std::string name = "it's \"odd\"; DROP TABLE overrides; --.c";
  publish(store, plan_for(name, "one", 8));
  EXPECT_EQ(served(store, compile_of(name)), plan_for(name, "one", 8));
}

TEST_F(StoreTest, AJobThatTheDaemonLeftRunningIsInterruptedOnTheNextStart) {
  Job job;
  job.state = JobState::kRunning;
  Store(file).queue_job(job, {});
  EXPECT_EQ(Store(file).job(job.id).state, JobState::kInterrupted);
}

TEST_F(StoreTest, AReaderSeesEachStateOfAJobThatIsResumed) {
  Job job;
  job.state = JobState::kCancelled;
  Store(file).queue_job(job, {});
  EXPECT_EQ(StoreReader(file).job(job.id).state, job.state);
  job.state = JobState::kRunning;
  Store(file).queue_job(job, {});
  const Store restarted(file);
  EXPECT_EQ(StoreReader(file).job(job.id).state, JobState::kInterrupted);
}

TEST_F(StoreTest, OpensEveryEarlierSchemaWithItsJobs) {
  for (std::size_t version = 1; version < migrations().size(); ++version) {
    const fs::path old = folder / std::to_string(version);
    {
      SQLite::Database database(old, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
      migrate(database, migrations().first(version));
      database.exec(
          version < 9
              ? R"(INSERT INTO jobs (id, finished, record) VALUES (1, 1, '{"id": 1, "target": "cpu"}'))"
              : "INSERT INTO jobs VALUES (1, 3, 0, '', 'cpu', '', x'')");
    }
    EXPECT_EQ(StoreReader(old).job(1).target, "cpu") << version;
    EXPECT_EQ(Store(old).job(1).target, "cpu") << version;
  }
}

TEST_F(StoreTest, AStoreOfSchema7LosesItsSecretsAndKeepsTheRest) {
  const std::string command = "OLD=[hidden $OLD] KEY=leak-typed ./a leak-exported";
  const std::string quoting = "`" + command + "` failed; its output ends:\nleak-printed";
  Job job;
  job.state = JobState::kFailed;
  job.workload.build = "make CC='truecost-cc clang-22'";
  job.workload.runs.emplace_back().command = command;
  job.error = quoting;
  JobSpec spec;
  spec.tune.emplace();
  spec.workload = job.workload;
  TuneCheckpoint checkpoint;
  checkpoint.findings.emplace_back().detail =
      "differs in line 1\n  baseline: leak-1\n  this run: leak-2";
  {
    SQLite::Database old(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    migrate(old, migrations().first(7));
    old.exec("PRAGMA secure_delete = OFF");
    const auto insert = [&](const char* sql, const auto& message) {
      SQLite::Statement statement(old, sql);
      bind_bytes(statement, 1, to_bytes(message));
      statement.exec();
    };
    prepare(old, "INSERT INTO jobs VALUES (1, 1, ?, NULL)", to_json(job)).exec();
    insert("UPDATE jobs SET message = ?", job);
    insert("INSERT INTO specs VALUES (1, ?)", spec);
    insert("INSERT INTO checkpoints VALUES (1, 0, ?)", checkpoint);
    prepare(old, "INSERT INTO trials VALUES (1, 1, '{}', 'crashed', ?, 1)", quoting).exec();
    prepare(old, "INSERT INTO attempts VALUES (1, 'cpu', '', ?, '', '', '', 1, NULL)", command)
        .exec();
    old.exec(
        "INSERT INTO overrides VALUES (1, NULL, 'cpu', 'clang 22.1.8', '-O3', 3, 'a.c', 'f', "
        "'one', "
        "'', 'vectorize.width', '', '', '', 0, 8);"
        "CREATE TABLE gone AS SELECT 'leak-deleted'; DROP TABLE gone");
  }
  std::ofstream(folder / "truecostd.log") << "leak-logged";
  fs::permissions(file, fs::perms::others_read, fs::perm_options::add);
  ::setenv("ANY_NAME", "leak-exported", 1);

  const std::string hidden = "OLD=[hidden $OLD] KEY=[hidden $KEY] ./a [hidden $ANY_NAME]";
  EXPECT_EQ(StoreReader(file).job(1).error,
            "`" + hidden + "` failed; its output ends:\n  [not stored]");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  Store store(file);
  ::unsetenv("ANY_NAME");
  EXPECT_EQ(store.job(1).workload.build, job.workload.build);
  EXPECT_EQ(store.spec_of(1)->workload.runs[0].command, hidden);
  EXPECT_THAT(store.checkpoints(1), testing::ElementsAre(HasSubstr("differs in line 1")));
  EXPECT_EQ(served(store, compile_of("a.c")), plan_for("a.c", "one", 8));
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path()).rdbuf();
    EXPECT_EQ(bytes.str().find("leak-"), std::string::npos) << entry;
  }
}

TEST_F(StoreTest, OfPlansWhoseFlagsBecomeTheSameTheLaterStaysServed) {
  {
    SQLite::Database old(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    migrate(old, migrations().first(7));
    for (const auto& [job, flags, width] :
         {std::tuple(1, "-O3 -std=c11", 4), std::tuple(2, "-O2 -O3 -std=c17", 8)}) {
      prepare(old, R"(INSERT INTO jobs (id, finished, record) VALUES (?, 1, '{"target": "cpu"}'))",
              job)
          .exec();
      prepare(old,
              "INSERT INTO overrides VALUES (?, NULL, 'cpu', 'clang 22.1.8', ?, 3, 'a.c', 'f', "
              "'one', '', 'vectorize.width', '', '', '', 0, ?)",
              job, std::string(flags), width)
          .exec();
    }
  }
  Store store(file);
  EXPECT_EQ(served(store, compile_of("a.c")), plan_for("a.c", "one", 8));
  EXPECT_EQ(StoreReader(file).overrides().size(), 2U);
}

TEST_F(StoreTest, IsReadWhileItIsOpenForWriting) {
  Store store(file);
  const std::int64_t job = publish(store, plan_for("a.c", "one", 8));
  store.set_outcome(store.add_trial(job, {}, "not-run", Seconds(1)), "crashed", "");
  EXPECT_EQ(StoreReader(file).trial_outcomes(job), (std::map<std::string, int>{{"crashed", 1}}));
  EXPECT_EQ(SQLite::Database(file).execAndGet("PRAGMA journal_mode").getString(), "wal");
}

TEST_F(StoreTest, AMigrationKeepsTheRowsAndAFailedOneChangesNothing) {
  {
    Store store(file);
    publish(store, plan_for("a.c", "one", 8));
  }
  SQLite::Database database(file, SQLite::OPEN_READWRITE);
  std::vector steps(migrations().begin(), migrations().end());
  steps.emplace_back("ALTER TABLE overrides ADD COLUMN note TEXT");
  steps.emplace_back("DELETE FROM overrides; not SQL");
  EXPECT_ANY_THROW(migrate(database, steps));
  EXPECT_EQ(schema_version(database, file, steps), std::ssize(migrations()));

  steps.pop_back();
  migrate(database, steps);
  EXPECT_EQ(database.execAndGet("SELECT value FROM overrides WHERE note IS NULL").getInt(), 8);
  EXPECT_THAT([&] { Store{file}; }, ThrowsMessage<Error>(HasSubstr("from a newer truecost")));
}

TEST_F(StoreTest, LeavesAForeignFileAlone) {
  SQLite::Database(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec("CREATE TABLE t (x)");
  EXPECT_THAT([&] { Store{file}; }, ThrowsMessage<Error>(HasSubstr("not a truecost database")));

  const std::string text(200, 'x');
  std::ofstream(file) << text;
  EXPECT_THAT([&] { Store{file}; }, ThrowsMessage<Error>(HasSubstr("cannot be read")));
  EXPECT_EQ(fs::file_size(file), text.size());
}

}  // namespace
}  // namespace truecost
