// Decides whether a candidate's results are the baseline's, and reads the score from them.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/records/job.h"
#include "support/process/process.h"

namespace truecost {

/// One for each run command of a job.
class OutputCheck {
 public:
  /// Throws Error for a bad expression or tolerance.
  OutputCheck(const Workload& workload, Surroundings surroundings);
  ~OutputCheck();
  OutputCheck(OutputCheck&&) noexcept;

  /// Call before each run, so that a file left by an earlier one cannot pass for this one's.
  void prepare() const;
  /// Takes the run that just ended, and its files, as the truth. Throws Error when a file to
  /// compare was not written or the check command fails.
  void learn_baseline(const Completion& run, const std::stop_token& stop);
  /// How the run that just ended differs from the baseline, with the line from each; or nothing.
  [[nodiscard]] std::optional<std::string> difference(const Completion& run,
                                                      const std::stop_token& stop) const;

  /// After learn_baseline: it printed Google Benchmark's JSON, with counters that are compared.
  [[nodiscard]] bool has_benchmark_counters() const;
  /// Those that differ in another run of the baseline. Returns their names.
  std::set<std::string> ignore_unsteady_counters(const Completion& second_run);

  /// After learn_baseline: nothing that the program computes is compared.
  [[nodiscard]] bool checks_only_exit_status() const;
  /// After learn_baseline: the files to compare that this run command does not write. Only a job
  /// with several run commands can have any, and a file that none of them writes is a mistake.
  [[nodiscard]] std::vector<std::string> unwritten_files() const;
  /// After learn_baseline: the workload has a score expression, or prints Google Benchmark's JSON.
  [[nodiscard]] bool has_score() const;
  /// The score as a cost per unit of work: positive, and lower is better. Throws Error, showing the
  /// output's end, when the run printed none.
  [[nodiscard]] double score_cost(const Completion& run) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace truecost
