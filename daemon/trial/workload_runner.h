// Runs the workload on whatever the tree holds, checks its results, and says what it cost.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "daemon/check/output_check.h"
#include "daemon/context/job_context.h"
#include "daemon/perf/meter.h"
#include "daemon/profile/profile.h"

namespace truecost {

enum class Metric : std::uint8_t { kCycles, kTaskClock, kWall, kScore };

std::string metric_name(Metric metric);

/// Why a candidate is passed over; see Finding.
struct Failure {
  std::string outcome;
  std::string detail;
  /// It exited with an error or took too long, which a busy machine or a flaky script also causes.
  bool may_be_chance = false;
};

struct RunSlot {
  Node* node = nullptr;
  Surroundings surroundings;
};

class WorkloadRunner {
 public:
  /// Throws Error for rules of the output check that make no sense.
  explicit WorkloadRunner(JobContext& job);

  /// Takes the present build's results as the truth, and chooses the metric. Throws Error when the
  /// workload fails or cannot be timed.
  WorkloadRun learn();
  /// Likewise for the commands that are only checked.
  void learn_checks();

  std::variant<WorkloadRun, Failure> run(bool sample);
  /// One sampled run in each place. Nodes work side by side, and each on all its places `at_once`
  /// or in turn. Nothing unless all went well: only a run by itself can tell whose fault that is.
  std::optional<std::vector<WorkloadRun>> run_isolated(const std::vector<RunSlot>& places,
                                                       bool at_once);
  std::optional<Failure> run_checks();
  /// Throws the Error that explains a failure of the baseline against itself.
  [[noreturn]] static void blame_baseline(const Failure& failure);

  [[nodiscard]] Metric metric() const { return metric_; }
  /// Of the timed commands; they add up to 1.
  [[nodiscard]] std::vector<double> weights() const;
  [[nodiscard]] const std::string& timed_command(std::size_t index) const {
    return timed_[index].text;
  }
  [[nodiscard]] bool checks_only_exit_status() const;

 private:
  struct Entry {
    std::string text;
    double weight = 0;
    OutputCheck check;
    Seconds time_limit{};
    Seconds cpu_time{};
    bool pin = false;
  };

  [[nodiscard]] Command command_for(const Entry& entry, Surroundings surroundings) const;
  /// For each place.
  [[nodiscard]] std::vector<Measurement> measure_in(const std::vector<RunSlot>& places,
                                                    const Entry& entry, bool at_once) const;
  Measurement learn(Entry& entry);
  Measurement execute(const Entry& entry, bool sample, bool trace_files = false);
  [[nodiscard]] std::optional<Failure> judge(const Entry& entry, const Completion& run) const;
  [[nodiscard]] double cost_of(const Entry& entry, const Measurement& measured) const;

  JobContext& job_;
  std::vector<Entry> timed_;
  std::vector<Entry> checked_;
  bool traces_files_ = true;
  Metric metric_ = Metric::kTaskClock;
};

}  // namespace truecost
