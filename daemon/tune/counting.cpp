#include "daemon/tune/counting.h"

#include <algorithm>

#include "daemon/profile/counter_reader.h"
#include "support/error.h"

namespace truecost {
namespace {

// Of the budget. A run that is cut short has counted what it did until then.
constexpr double kShareForRuns = 0.1;
constexpr Seconds kLeastRunLimit{2};
// It takes the counting build, the one with its counts, and the one that restores the tree.
constexpr double kFewestBuildsLeft = 3;

bool is_profile_flag(const std::string& flag) {
  constexpr std::array kStarts = {"-fprofile-use",         "-fprofile-instr-",
                                  "-fprofile-generate",    "-fprofile-sample-use",
                                  "-fcs-profile-generate", "-fauto-profile"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return flag.starts_with(start); });
}

void require_countable(const JobContext& job, UserBuild& builder, const Survey& survey) {
  double hot = 0;
  for (const auto& [key, unit] : builder.units()) {
    if (!unit.hot()) continue;
    ++hot;
    const auto flag = std::ranges::find_if(key.codegen_flags, is_profile_flag);
    if (flag != key.codegen_flags.end()) {
      throw Error("{} is compiled with {}, and your own profile is used as it is", unit.name(),
                  flag->substr(0, flag->find('=')));
    }
  }
  const Seconds hot_build = survey.build_time * hot / builder.units().size();
  if (job.time_left() < kFewestBuildsLeft * (hot_build + survey.run_time()))
    throw Error("the budget is too short for the two builds that it takes; raise --budget");
}

void build_counters(const JobContext& job, BuildTree& tree, const Survey& survey) {
  const bool threads = std::ranges::any_of(
      survey.runs.front(), [](const CommandRun& run) { return run.measurement.parallel; });
  const Completion done = tree.build({.watched = true,
                                      .counting = threads ? "atomic" : "plain",
                                      .stale = survey.images,
                                      .time_limit = job.time_left() / 2});
  if (!done.succeeded()) {
    throw Error("with counters in the hot files, the build {}{}", done.describe_ending(),
                output_tail(without_stack_dump(done)));
  }
  job.first_node().install(tree.take_snapshot(survey.images)->copies());
}

/// Another machine writes a mapped file back in its own time.
void flush(const JobContext& job, const Paths& files) {
  if (!job.spec.slurm) return;
  Command command{.text = "sync", .surroundings = job.node_surroundings()};
  for (const std::filesystem::path& file : files) command.text += ' ' + shell_word(file);
  job.first_node().run(command, job.stop);
}

}  // namespace

std::map<CompileUnit*, Plan> count_workload(JobContext& job, BuildTree& tree,
                                            WorkloadRunner& workload, const Survey& survey) {
  require_countable(job, tree.builder(), survey);
  build_counters(job, tree, survey);

  CounterReader reader(tree.builder().units());
  const std::vector<double> weights = workload.weights();
  const Seconds limit = std::max(kLeastRunLimit, kShareForRuns * job.budget() / weights.size());
  for (std::size_t command = 0; command < weights.size(); ++command) {
    reader.reset_files();
    const Completion done = workload.run_plainly(command, limit);
    if (done.ending == Ending::kTimedOut) {
      job.note(job.secrets.hide(fmt::format("only the first {:.0f} s of `{}` were counted",
                                            limit.count(), workload.timed_command(command))));
    } else if (!done.succeeded()) {
      throw Error("with counters in the hot files, `{}` {}", workload.timed_command(command),
                  done.describe_ending());
    }
    flush(job, reader.files());
    reader.take_in(weights[command]);
  }
  std::map<CompileUnit*, Plan> plans = reader.plans();
  if (plans.empty())
    throw Error("the run counted nothing; it may be kept from the files in {}",
                job.scratch.string());
  return plans;
}

}  // namespace truecost
