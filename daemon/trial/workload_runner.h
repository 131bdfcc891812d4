// Runs the workload on whatever the tree holds, checks its results, and says what it cost.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "daemon/check/output_check.h"
#include "daemon/context/job_context.h"
#include "daemon/perf/meter.h"
#include "daemon/profile/profile.h"

namespace truecost {

enum class Metric : std::uint8_t { kCycles, kTaskClock, kCpuTime, kWall, kScore };

std::string metric_name(Metric metric);

/// Why a candidate is passed over; see Finding.
struct Failure {
  std::string outcome;
  std::string detail;
  /// It exited with an error or took too long, which a busy machine or a flaky script also causes.
  bool may_be_chance = false;
};

/// The bare build itself fails, so no candidate can be judged.
class UnreliableBaseline : public Error {
 public:
  using Error::Error;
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
  /// One sampled run in each place, in the short form where there is one. Nodes work side by side,
  /// and each on all its places `at_once` or in turn. Unless all went well, a clause that says what
  /// did not; only a run by itself can tell whose fault that is.
  std::variant<std::vector<WorkloadRun>, std::string> run_isolated(
      const std::vector<RunSlot>& places, bool at_once);
  /// One sampled run of a timed command after some shell words, whatever comes of it.
  Measurement try_isolated(std::size_t index, const std::string& prelude, const RunSlot& place,
                           Seconds time_limit);
  /// Gives the command a short form: that prelude ends it early, as in the run `first`.
  void shorten(std::size_t index, std::string prelude, const Measurement& first);
  [[nodiscard]] bool is_shortened() const;
  std::optional<Failure> run_checks();
  /// Runs a timed command, neither measured nor checked.
  Completion run_plainly(std::size_t index, Seconds time_limit);
  /// Throws the Error that explains a failure of the baseline against itself.
  [[noreturn]] static void blame_baseline(const Failure& failure);

  /// Any run may change it from cycles to the task clock, for good.
  [[nodiscard]] Metric metric() const { return metric_; }
  /// Tells the user what this machine lacks, if that bears on the job.
  void explain_metric() const;
  /// In the metric, what a timed command's first run cost.
  [[nodiscard]] double first_cost(std::size_t index, bool isolated = false) const {
    return (isolated ? timed_[index].isolated_form() : timed_[index].whole).first_cost;
  }
  /// A timed command has been seen to choose its own CPU, as taskset does.
  [[nodiscard]] bool chooses_cpus() const;
  /// Of the timed commands; they add up to 1.
  [[nodiscard]] std::vector<double> weights() const;
  [[nodiscard]] const std::string& timed_command(std::size_t index) const {
    return timed_[index].text;
  }
  [[nodiscard]] bool checks_only_exit_status() const;

 private:
  /// A way to run a command.
  struct Form {
    std::string prelude;
    Seconds time_limit{};
    Seconds cpu_time{};
    double first_cost = 0;
  };
  struct Entry {
    [[nodiscard]] const Form& isolated_form() const { return short_form ? *short_form : whole; }

    std::string text;
    double weight = 0;
    OutputCheck check;
    Form whole;
    /// Its output is not checked.
    std::optional<Form> short_form;
    bool pin = false;
    bool chooses_cpus = false;
    /// In its latest run that was counted.
    double seconds_per_cycle = 0;
  };

  [[nodiscard]] Command command_for(const Entry& entry, const Form& form,
                                    Surroundings surroundings) const;
  [[nodiscard]] MeterOptions options_for(const Entry& entry, const Form& form, bool sample) const;
  /// For each place.
  [[nodiscard]] std::vector<Measurement> measure_in(const std::vector<RunSlot>& places,
                                                    const Entry& entry, MeterOptions options,
                                                    bool at_once) const;
  Measurement learn(Entry& entry);
  void learn_unsteady_counters(Entry& entry);
  std::vector<Measurement> execute(const Entry& entry, const MeterOptions& options,
                                   bool trace_files = false);
  /// Has `take` make its sampled or plain runs until they are whole, or one fails.
  std::vector<Measurement> measure_whole(
      Entry& entry, const Form& form, bool sample,
      const std::function<std::vector<Measurement>(const MeterOptions&)>& take);
  void give_up_cycles();
  /// Only once all commands have run is it sure which metric holds.
  void add_costs(WorkloadRun& run) const;
  [[nodiscard]] std::optional<Failure> judge(const Entry& entry, const Measurement& measured) const;
  [[nodiscard]] std::string describe_failure(const Entry& entry, const Measurement& run) const;
  [[nodiscard]] double cost_of(const Entry& entry, const Measurement& measured) const;

  JobContext& job_;
  std::vector<Entry> timed_;
  std::vector<Entry> checked_;
  bool traces_files_ = true;
  bool has_lost_records_ = false;
  Metric metric_ = Metric::kTaskClock;
};

}  // namespace truecost
