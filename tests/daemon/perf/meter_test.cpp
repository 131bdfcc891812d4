#include "daemon/perf/meter.h"

#include <gmock/gmock.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>

#include "daemon/binary/binary_image.h"
#include "daemon/binary/source_lines.h"
#include "daemon/perf/recorder.h"
#include "support/cpus.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/process/held_command.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// What the workload spends by its own clock.
constexpr Seconds kWork{0.2};

Command command_of(const std::string& text) {
  return {text, {.environment = {"PATH=/usr/bin:/bin", "WORKLOAD=" WORKLOAD}}};
}

Measurement run(const std::string& text, const MeterOptions& options = {}) {
  Measurement measured = measure(command_of(text), options, {});
  EXPECT_TRUE(measured.completion.succeeded()) << measured.completion.standard_error;
  return measured;
}

MappedFile workload_in(const Measurement& measured) {
  const auto found = std::ranges::find(measured.files, fs::canonical(WORKLOAD), &MappedFile::path);
  return found == measured.files.end() ? MappedFile{} : *found;
}

void expect_the_workloads_shares(const Measurement& measured) {
  const BinaryImage image(WORKLOAD);
  std::map<std::string, double> shares;
  for (const auto& [offset, count] : workload_in(measured).samples) {
    for (const Symbol* function : image.functions_at(offset)) {
      shares[function->unit + ':' + demangle(function->name)] +=
          count / static_cast<double>(measured.total_samples);
    }
  }
  EXPECT_NEAR(shares[":heavy"], 0.75, 0.15);
  EXPECT_NEAR(shares["workload.cpp:(anonymous namespace)::light()"], 0.25, 0.15);
}

/// What holds with perf events and with ptrace alike.
class EitherMeter : public testing::TestWithParam<bool> {
 protected:
  static MeterOptions plain() { return {.by_ptrace = GetParam()}; }
  static MeterOptions sampled() { return {.sample = true, .by_ptrace = GetParam()}; }
};

INSTANTIATE_TEST_SUITE_P(, EitherMeter, testing::Bool(),
                         [](const auto& way) { return way.param ? "ptrace" : "events"; });

TEST_P(EitherMeter, RunsAtOnceSeeTheirOwnProgramAndCanChangeNothing) {
  if (!run_command(
           {"unshare --user --map-root-user --mount true", {.environment = {"PATH=/usr/bin:/bin"}}},
           {})
           .succeeded()) {
    GTEST_SKIP() << "this machine allows no user namespaces";
  }
  const ScratchFolder folder;
  const fs::path program = folder.path() / "program";
  fs::copy_file("/bin/false", program);
  const auto isolated = [&](const std::string& text, const fs::path& stand_in) {
    return Command{text,
                   {.directory = folder.path(), .isolation = Isolation({{program, stand_in}})}};
  };
  const std::vector<Measurement> runs =
      measure_together({isolated("./program hello", "/bin/echo"),
                        isolated("./program here", WORKLOAD), isolated("echo > file", program),
                        isolated("./program -c 'import socket; socket.socket()'", PYTHON)},
                       sampled(), {});
  EXPECT_EQ(runs[0].completion.standard_output, "hello\n");
  EXPECT_LT(runs[0].task_clock, runs[1].task_clock);
  EXPECT_EQ(std::ranges::count(runs[1].files, program, &MappedFile::path), 1);
  EXPECT_THAT(runs[2].completion.standard_error, HasSubstr("Read-only file system"));
  EXPECT_THAT(runs[3].completion.standard_error, HasSubstr("Permission denied"));
  EXPECT_EQ(fs::file_size(program), fs::file_size("/bin/false"));
}

TEST_P(EitherMeter, TheWorkCountsAndIsAttributedToItsFunctions) {
  for (const std::string place : {"here", "thread", "child"}) {
    SCOPED_TRACE(place);
    const Measurement measured = run("\"$WORKLOAD\" " + place, sampled());
    EXPECT_GE(measured.task_clock, 0.95 * kWork);
    EXPECT_EQ(measured.parallel, place == "thread");
    expect_the_workloads_shares(measured);
  }
}

TEST_P(EitherMeter, RunsThatShareACpuEachGetTheirOwnShares) {
  for (const Measurement& measured :
       measure_together(std::vector(3, command_of("\"$WORKLOAD\"")), sampled(), {})) {
    EXPECT_FALSE(measured.left_its_cpu);
    expect_the_workloads_shares(measured);
  }
}

TEST_P(EitherMeter, TimeIsNotGivenToWhereARunWaitsForACpu) {
  const std::vector<Measurement> runs =
      measure_together(std::vector(3, command_of("\"$WORKLOAD\" naps")), sampled(), {});
  double own_samples = 0;
  for (const auto& [offset, count] : workload_in(runs.front()).samples) own_samples += count;
  EXPECT_GT(own_samples / static_cast<double>(runs.front().total_samples), 0.7);
}

TEST_P(EitherMeter, EveryCommandOfAScriptCounts) {
  EXPECT_GE(run("\"$WORKLOAD\" | cat; (\"$WORKLOAD\" &  wait)", plain()).task_clock,
            2 * 0.95 * kWork);
}

TEST_P(EitherMeter, WaitingIsWallTimeAndNotCpuTime) {
  const Measurement measured = run("sleep 0.3", sampled());
  EXPECT_GE(measured.completion.wall, Seconds(0.3));
  EXPECT_LE(measured.task_clock, measured.completion.wall - Seconds(0.25));
}

TEST_P(EitherMeter, ItKnowsWhatWasExecutedWithoutSampling) {
  const Measurement measured = run("\"$WORKLOAD\"", plain());
  EXPECT_NE(workload_in(measured).inode, 0);
  EXPECT_EQ(measured.total_samples, 0);
  EXPECT_EQ(workload_in(run("cat \"$WORKLOAD\"", plain())).inode, 0);
  EXPECT_EQ(std::ranges::count(measured.files, fs::canonical("/proc/self/exe"), &MappedFile::path),
            0);
}

TEST_P(EitherMeter, ItKnowsOfCodeThatWasMappedOnlyForAMoment) {
  const Measurement measured =
      run(PYTHON
          " -c 'import mmap, os; file = os.open(os.environ[\"WORKLOAD\"], os.O_RDONLY); "
          "mmap.mmap(file, 0, prot=mmap.PROT_EXEC).close()'",
          plain());
  EXPECT_NE(workload_in(measured).inode, 0);
}

TEST_P(EitherMeter, SignalsReachTheCommand) {
  const std::string stop_and_go =
      "sleep 600 & kill -STOP $!; until grep -qi '^State:.t' /proc/$!/status; do :; done; "
      "kill $!; kill -CONT $!; wait $!; echo $?";
  EXPECT_EQ(run(stop_and_go, sampled()).completion.standard_output, "143\n");
  EXPECT_TRUE(measure(command_of("kill -SEGV $$"), sampled(), {}).completion.crashed());
}

TEST_P(EitherMeter, ARunThatHangsOrCannotStartEnds) {
  Command command = command_of("trap '' TERM; while :; do :; done & sleep 600");
  command.time_limit = Seconds(0.05);
  EXPECT_EQ(measure(command, sampled(), {}).completion.ending, Ending::kTimedOut);
  command.surroundings.directory = "/no/such/folder";
  EXPECT_THAT([&] { measure(command, sampled(), {}); },
              ThrowsMessage<Error>(HasSubstr("cannot enter the folder")));
}

TEST(Meter, APinnedRunThatMovesItselfIsNoticedAndCanBeFollowed) {
  std::vector<unsigned> others = allowed_cpus();
  std::erase(others, preferred_cpu(others));
  if (others.empty()) GTEST_SKIP() << "this machine has one CPU";
  const std::string moved = fmt::format("taskset -c {} \"$WORKLOAD\"", others.front());
  EXPECT_TRUE(run(moved, {.pin = true}).left_its_cpu);
  const Measurement followed = run(moved, {.sample = true, .pin = true, .watch_every_cpu = true});
  EXPECT_FALSE(followed.left_its_cpu);
  expect_the_workloads_shares(followed);
}

/// Exits with 0 if a user who may lock no memory of their own can fill each core with runs.
[[noreturn]] void screen_as_plain_user() {
  // One that no other process has, since the allowance for rings is the user's.
  const uid_t user = 2'000'000 + ::getpid();
  const rlimit none{};
  ::setrlimit(RLIMIT_MEMLOCK, &none);
  if (::setuid(user) != 0) ::_exit(2);
  ::prctl(PR_SET_DUMPABLE, 1);
  std::vector<Command> commands;
  for (const unsigned cpu : allowed_cpus()) {
    if (commands.size() < 24) commands.insert(commands.end(), 6, {":", {.cpus = {cpu}}});
  }
  const bool by_ptrace = !probe_perf_access().allows_events;
  measure_together(commands, {.sample = true, .by_ptrace = by_ptrace}, {});
  ::_exit(0);
}

TEST(MeterDeathTest, AUserWhoIsNotRootCanRunSixBuildsOnEachCore) {
  if (!run("setpriv --reuid 2000000 true && echo yes; true")
           .completion.standard_output.starts_with("yes"))
    GTEST_SKIP() << "only root can become a new user";
  EXPECT_EXIT(screen_as_plain_user(), testing::ExitedWithCode(0), "");
}

TEST(Recorder, ItNoticesRecordsThatAreLostAtTheEndOfARun) {
  for (const bool overflows : {false, true}) {
    HeldCommand held(command_of(overflows ? "\"$WORKLOAD\"" : ":"));
    const SampleWindow whole_run;
    Recorder recorder(held.parent(), std::chrono::microseconds(100), online_cpus(), 16 << 10,
                      whole_run);
    held.run({});
    recorder.finish();
    EXPECT_EQ(recorder.lost_records(), overflows);
  }
}

TEST(Meter, OnlyAPinnedRunLosesItsOtherCpus) {
  const std::string show = "grep Cpus_allowed_list /proc/self/status";
  EXPECT_EQ(run(show, {.pin = true}).completion.standard_output,
            fmt::format("Cpus_allowed_list:\t{}\n", preferred_cpu(allowed_cpus())));
  EXPECT_EQ(run("nproc").completion.standard_output, fmt::format("{}\n", allowed_cpus().size()));
}

TEST(Meter, CyclesComeFromAPmuOrNotAtAll) {
  EXPECT_EQ(run("true", {.pin = true}).hardware.has_value(), probe_perf_access().counts_cycles);
}

TEST(SourceLines, AHotInstructionNamesItsInlinedFrames) {
  const auto samples = workload_in(run("\"$WORKLOAD\"", {.sample = true})).samples;
  ASSERT_FALSE(samples.empty());
  const auto hottest =
      std::ranges::max_element(samples, {}, [](const auto& entry) { return entry.second; });
  const std::vector<SourceLine> frames = SourceLines(WORKLOAD).at(hottest->first);
  ASSERT_EQ(frames.size(), 2);
  EXPECT_EQ(frames[0].file, "workload.cpp");
  // `spin` stands above its callers.
  EXPECT_LT(frames[0].line, frames[1].line);
}

TEST(BinaryImage, StrippingChangesTheSymbolsAndNotTheCode) {
  const ScratchFolder folder;
  const fs::path copy = folder.path() / "stripped";
  run(fmt::format(LLVM_STRIP " \"$WORKLOAD\" -o '{}'", copy.string()));
  const BinaryImage whole(WORKLOAD);
  const BinaryImage stripped(copy);
  EXPECT_FALSE(whole.stripped());
  EXPECT_TRUE(stripped.stripped());
  EXPECT_EQ(whole.code_hash(), stripped.code_hash());
  EXPECT_NE(whole.code_hash(), BinaryImage("/bin/sh").code_hash());
}

TEST(BinaryImage, AScriptOrATruncatedProgramIsRefused) {
  const ScratchFolder folder;
  folder.write("script", "#!/bin/sh\n");
  EXPECT_THAT([&] { return BinaryImage(folder.path() / "script"); },
              ThrowsMessage<Error>(HasSubstr("is not a 64-bit little-endian ELF file")));
  fs::copy_file(WORKLOAD, folder.path() / "cut");
  fs::resize_file(folder.path() / "cut", 2000);
  EXPECT_THAT([&] { return BinaryImage(folder.path() / "cut"); },
              ThrowsMessage<Error>(HasSubstr("cannot read")));
}

TEST(BinaryImage, SymbolsAreSpelledAsInTheirSource) {
  EXPECT_EQ(demangle("_ZN5shape4areaEi"), "shape::area(int)");
  EXPECT_EQ(demangle("_QMshapesParea"), "shapes::area");
  EXPECT_EQ(demangle("_QQmain"), "main program");
  EXPECT_EQ(demangle("f"), "f");
}

}  // namespace
}  // namespace truecost
