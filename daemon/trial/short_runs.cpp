#include "daemon/trial/short_runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/trial/census.h"
#include "models/plan/milestones.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr Seconds kLongRun{2};
// It gives a few thousand samples.
constexpr Seconds kShortRun{0.2};
// Of the whole run. More would not repay the two builds that it takes.
constexpr double kLongestPart = 0.25;
// Of the hot functions' time in the whole run.
constexpr double kLeastLikeness = 0.8;

class Shortening {
 public:
  Shortening(JobContext& job, const Survey& survey, TrialBuilder& builder, WorkloadRunner& runner)
      : job_(job), survey_(survey), builder_(builder), runner_(runner) {}

  [[nodiscard]] bool is_long(std::size_t command) const {
    return whole(command).completion.wall >= kLongRun;
  }

  /// Throws Error, with the reason, where no command can be shortened.
  void run() {
    if (runner_.metric() == Metric::kScore) throw Error("only a whole run prints its score");
    if (job_.spec.fp_as_flags_allow)
      throw Error("with --fp as-flags-allow, each candidate's results must be checked");
    const auto milestones = choose_milestones(take_censuses());
    std::string names;
    for (std::size_t command = 0; command < milestones.size(); ++command) {
      if (is_long(command) && milestones[command]) names += milestones[command].value() + ' ';
    }
    if (names.empty()) throw Error("the run passes no place in the hot files at a steady pace");
    const BuildPtr baseline = builder_.build_with_milestones(names);
    for (std::size_t command = 0; command < milestones.size(); ++command) {
      if (const auto& milestone = milestones[command]; milestone && is_long(command))
        find_end(command, *milestone, as_program(*baseline));
    }
    if (ends_.empty())
      throw Error("the start of the run does not spend its time where the whole does");
    builder_.keep_milestones(baseline);
    for (const auto& [command, prelude, first] : ends_) {
      runner_.shorten(command, prelude, first);
      job_.note(job_.secrets.hide(fmt::format(
          "`{}` takes {:.1f} s, so candidates are screened on its first {:.2f} s; the winner is "
          "confirmed on whole runs",
          runner_.timed_command(command), whole(command).completion.wall.count(),
          first.completion.wall.count())));
    }
  }

 private:
  struct End {
    std::size_t command = 0;
    std::string prelude;
    Measurement first;
  };

  [[nodiscard]] const Measurement& whole(std::size_t command) const {
    return survey_.runs.front()[command].measurement;
  }

  Measurement run_start(std::size_t command, const std::string& prelude, const Program& program) {
    RunSlot place{&job_.first_node(), job_.node_surroundings()};
    place.surroundings.isolation.emplace(program.snapshot->copies());
    Measurement run = runner_.try_isolated(command, prelude, place,
                                           kLongestPart * whole(command).completion.wall);
    if (!run.completion.succeeded() && run.completion.ending != Ending::kTimedOut)
      throw Error("the run fails if it is ended early, or can write no file and open no socket");
    return run;
  }

  std::vector<Census> take_censuses() {
    const BuildPtr build = builder_.build_with_milestones(kCensus);
    std::vector<Census> all;
    for (std::size_t command = 0; command < survey_.runs.front().size(); ++command) {
      Completion done =
          run_start(command, fmt::format("exec {}>&2; ", kCensusDescriptor), as_program(*build))
              .completion;
      all.push_back({std::move(done.standard_error), done.wall});
    }
    return all;
  }

  [[nodiscard]] std::vector<double> shares(const Snapshot& snapshot, const Measurement& run) const {
    std::vector<double> all(survey_.profile.regions().size());
    survey_.profile.attribute(snapshot, run, [&](auto function, auto /*offset*/, auto count) {
      all[function] += count / static_cast<double>(run.total_samples);
    });
    return all;
  }

  /// How much of the hot functions' share of the whole run they also have in this one.
  [[nodiscard]] double likeness(std::size_t command, const Program& program,
                                const Measurement& run) const {
    const std::vector<double> wanted = shares(*survey_.snapshot, whole(command));
    const std::vector<double> found = shares(*program.snapshot, run);
    double common = 0;
    double all = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      common += std::min(wanted[i], found[i]);
      all += wanted[i];
    }
    return all == 0 ? 1 : common / all;
  }

  void find_end(std::size_t command, const std::string& milestone, const Program& baseline) {
    const Seconds until = job_.elapsed() + whole(command).completion.wall;
    for (std::uint64_t visits = 1; job_.elapsed() < until;) {
      const std::string prelude =
          fmt::format("export {}{}={}; ", kLastVisitVariable, milestone, visits);
      const Measurement run = run_start(command, prelude, baseline);
      if (!run.completion.succeeded()) return;
      const Seconds time = run.completion.wall;
      const double like = likeness(command, baseline, run);
      if (time >= kShortRun && like >= kLeastLikeness) {
        ends_.push_back({command, prelude, run});
        return;
      }
      const bool is_far = time < kShortRun / 4 || like < kLeastLikeness / 4;
      // The first visit comes before any of the work.
      visits += std::max<std::uint64_t>(1, (visits - 1) * (is_far ? 3 : 1));
    }
  }

  JobContext& job_;
  const Survey& survey_;
  TrialBuilder& builder_;
  WorkloadRunner& runner_;
  std::vector<End> ends_;
};

}  // namespace

void shorten_long_runs(JobContext& job, const Survey& survey, TrialBuilder& builder,
                       WorkloadRunner& runner) {
  Shortening shortening(job, survey, builder, runner);
  bool any_long = false;
  for (std::size_t command = 0; command < survey.runs.front().size(); ++command)
    any_long |= shortening.is_long(command);
  if (!any_long) return;
  try {
    shortening.run();
  } catch (const FileChanged&) {
    throw;
  } catch (const Error& obstacle) {
    builder.set_milestones("");
    job.note(job.secrets.hide(fmt::format("each trial takes whole runs of {:.1f} s: {}",
                                          survey.run_time().count(), obstacle.what())));
  }
}

}  // namespace truecost
