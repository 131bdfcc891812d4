// A tuning's first candidate: the program built with counts of how often its code runs.
#pragma once

#include "daemon/trial/build_tree.h"

namespace truecost {

class FirstCandidate {
 public:
  FirstCandidate(JobContext& job, BuildTree& tree) : job_(job), tree_(tree) {}

  /// Returns the survey of that build if it is faster, and otherwise the bare one. If there is no
  /// such build, it says why.
  Survey try_on(WorkloadRunner& workload, Survey bare);

  /// Nothing where the job was told to count nothing.
  [[nodiscard]] const std::optional<ProfileOutcome>& outcome() const { return outcome_; }
  /// If it has run.
  [[nodiscard]] std::optional<std::uint64_t> machine_code() const { return machine_code_; }
  /// Where it was not faster: what may be yet, beside other settings or in fewer functions.
  [[nodiscard]] const std::vector<Plan>& second_chances() const { return second_chances_; }

 private:
  using UnitCounts = std::map<CompileUnit*, Plan>;

  /// Throws Error, with the reason, where the candidate cannot be had.
  void improve(WorkloadRunner& workload, Survey& survey, ProfileOutcome& outcome);
  void choose_counts();
  std::shared_ptr<const Snapshot> build(const Survey& survey);
  /// Returns how many.
  unsigned drop_refused_counts();
  /// False where there is nothing more to be done for one of them.
  bool restrain(const std::map<std::string, std::string>& overgrown);

  JobContext& job_;
  BuildTree& tree_;
  UnitCounts fresh_;
  UnitCounts served_;
  Plan plan_;
  Seconds build_time_{};
  std::optional<ProfileOutcome> outcome_;
  std::optional<std::uint64_t> machine_code_;
  std::vector<Plan> second_chances_;
};

}  // namespace truecost
