#include "daemon/trial/first_look.h"

#include <algorithm>
#include <cmath>

namespace truecost {
namespace {

constexpr double kShareOfBudget = 0.05;
constexpr std::size_t kFewestLooks = 3;
constexpr std::size_t kMostLooks = 16;
// In standard errors.
constexpr double kClearLead = 3;
// A function is slower if it loses so much of its own time, and of the whole.
constexpr double kOwnLoss = 0.05;
constexpr double kWholeLoss = 0.01;

class Pairs {
 public:
  Pairs(JobContext& job, WorkloadRunner& workload, const Survey& bare, const Snapshot& build)
      : job_(job), workload_(workload), bare_(bare), builds_{bare.snapshot.get(), &build} {
    const OutputRules& rules = job.spec.workload.output;
    together_ =
        !job.spec.one_at_a_time && rules.check_command.empty() && rules.compare_files.empty() &&
        workload.metric() != Metric::kWall && workload.metric() != Metric::kScore &&
        std::ranges::all_of(bare.runs.front(), [&](const CommandRun& run) {
          return run.measurement.completion.peak_bytes < job.first_node().facts().memory_bytes / 8;
        });
  }

  /// A failure of the bare build is thrown.
  std::variant<WorkloadRun, Failure> run_alone(std::size_t side) {
    job_.first_node().install(builds_.at(side)->copies());
    auto result = workload_.run(/*sample=*/true);
    if (const auto* failure = std::get_if<Failure>(&result); failure && failure->may_be_chance)
      result = workload_.run(/*sample=*/true);
    if (const auto* failure = std::get_if<Failure>(&result)) {
      if (side == 0) WorkloadRunner::blame_baseline(*failure);
      run_alone(0);
    }
    return result;
  }

  std::optional<Failure> run_pair() {
    if (together_ && run_together()) return std::nullopt;
    together_ = false;
    std::array<WorkloadRun, 2> runs;
    for (const std::size_t side : {gains_.size() % 2, 1 - (gains_.size() % 2)}) {
      auto result = run_alone(side);
      if (auto* failure = std::get_if<Failure>(&result)) return std::move(*failure);
      runs.at(side) = std::get<WorkloadRun>(std::move(result));
    }
    add(runs[0], runs[1]);
    return std::nullopt;
  }

  void add(const WorkloadRun& bare, const WorkloadRun& other) {
    const std::vector<double> weights = workload_.weights();
    double& gain = gains_.emplace_back();
    for (std::size_t command = 0; command < weights.size(); ++command) {
      gain += weights[command] * std::log(bare[command].cost / other[command].cost);
      add_times(0, bare[command].measurement, weights[command]);
      add_times(1, other[command].measurement,
                weights[command] * other[command].cost / bare[command].cost);
    }
  }

  [[nodiscard]] Estimate gain() const { return estimate(gains_); }

  [[nodiscard]] std::vector<const Region*> slower() const {
    std::vector<const Region*> found;
    for (const auto& [region, times] : times_) {
      const double lost = times[1] - times[0];
      if (lost > kOwnLoss * times[0] && lost > kWholeLoss * static_cast<double>(gains_.size()))
        found.push_back(&bare_.profile.regions()[region]);
    }
    return found;
  }

 private:
  /// On one core, so that the machine's drift falls on both alike.
  bool run_together() {
    std::vector<RunSlot> places;
    for (const Snapshot* build : builds_) {
      RunSlot& place = places.emplace_back(&job_.first_node(), job_.node_surroundings());
      place.surroundings.cpus = {job_.first_node().facts().cores.front()};
      place.surroundings.isolation.emplace(build->copies());
    }
    const auto outcome = workload_.run_isolated(places, /*at_once=*/true);
    const auto* runs = std::get_if<std::vector<WorkloadRun>>(&outcome);
    if (runs != nullptr) add(runs->front(), runs->back());
    return runs != nullptr;
  }

  void add_times(std::size_t side, const Measurement& run, double cost) {
    bare_.profile.attribute(*builds_.at(side), run, [&](auto region, auto /*offset*/, auto count) {
      times_[region].at(side) += cost * count / static_cast<double>(run.total_samples);
    });
  }

  JobContext& job_;
  WorkloadRunner& workload_;
  const Survey& bare_;
  /// The bare one first.
  std::array<const Snapshot*, 2> builds_;
  bool together_ = false;
  std::vector<double> gains_;
  /// By region, in bare runs.
  std::map<std::size_t, std::array<double, 2>> times_;
};

}  // namespace

std::variant<FirstLook, Failure> first_look(JobContext& job, WorkloadRunner& workload,
                                            const Survey& bare, const Snapshot& build, double bar) {
  Pairs pairs(job, workload, bare, build);
  auto first = pairs.run_alone(1);
  if (auto* failure = std::get_if<Failure>(&first)) return std::move(*failure);
  FirstLook look{.run = std::get<WorkloadRun>(std::move(first))};

  const Seconds until = job.elapsed() + (kShareOfBudget * job.budget());
  while (job.elapsed() + (2 * bare.run_time()) < until && look.gain.count < kMostLooks &&
         (look.gain.count < kFewestLooks ||
          std::abs(look.gain.mean - bar) < kClearLead * look.gain.standard_error)) {
    if (std::optional<Failure> failure = pairs.run_pair()) return *std::move(failure);
    look.gain = pairs.gain();
  }
  // For a long run, the two that have been made must do.
  if (look.gain.count == 0) pairs.add(bare.runs.front(), look.run);
  look.gain = pairs.gain();
  look.slower = pairs.slower();
  return look;
}

}  // namespace truecost
