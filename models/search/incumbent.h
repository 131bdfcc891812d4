// The best build so far. Screening winners join it only if fresh runs of their combination bear
// them out, and settings that earn nothing leave it.
#pragma once

#include <map>
#include <random>
#include <set>
#include <vector>

#include "models/search/environment.h"
#include "models/search/paired_runs.h"
#include "models/search/screening.h"

namespace truecost {

/// Counts the distinct programs that were run, up to the user's limit.
class TrialCount {
 public:
  /// A limit of 0 is none. `earlier` are the trials before an interruption.
  TrialCount(const Build& baseline, std::size_t limit, std::set<std::uint64_t> earlier)
      : machine_codes_(std::move(earlier)), limit_(limit) {
    machine_codes_.insert(baseline.machine_code);
  }

  [[nodiscard]] std::size_t left() const;
  [[nodiscard]] bool seen(const Build& build) const {
    return machine_codes_.contains(build.machine_code);
  }
  /// False when running this build would pass the limit.
  bool admit(const Build& build);

 private:
  std::set<std::uint64_t> machine_codes_;
  std::size_t limit_;
};

class Incumbent {
 public:
  /// With `separable`, a region's cost depends on its own code alone.
  Incumbent(SearchEnvironment env, Screening& screen, TrialCount& trials, std::mt19937_64& random,
            BuildPtr baseline, bool separable, bool starts_unconfirmed);

  [[nodiscard]] const BuildPtr& build() const { return build_; }
  [[nodiscard]] bool needs_confirming() const {
    return starts_unconfirmed_ || build_->plan != start_;
  }
  /// Over the baseline, by region. Biased, because the same runs chose the build.
  [[nodiscard]] const std::vector<double>& gains() const { return gains_; }
  [[nodiscard]] const std::vector<double>& errors() const { return errors_; }

  /// Adopts as many of the winners as hold up together, and returns those. It stops trying when
  /// the time left falls to `reserve`.
  std::vector<Candidate> absorb(std::vector<Candidate> winners, Seconds reserve);
  void prune(Seconds reserve);
  [[nodiscard]] Seconds pruning_time() const;

 private:
  [[nodiscard]] std::size_t whole() const { return gains_.size() - 1; }
  [[nodiscard]] std::size_t fewest_pairs() const;
  [[nodiscard]] double error(const PairedRuns& paired, std::size_t region) const;
  [[nodiscard]] bool run_until(PairedRuns& paired, const std::function<bool()>& decided,
                               Seconds reserve) const;
  [[nodiscard]] bool helps_whole_program(const PairedRuns& paired, const Build& combined,
                                         const std::vector<Candidate>& group) const;
  /// Null when it fails, or would pass the limit on trials.
  BuildPtr build_with(const std::vector<Candidate>& group);
  /// Without the members that lost. Null unless the runs of `measured` still speak for the rest.
  BuildPtr build_rest(const std::vector<Candidate>& rest, const Build& measured);
  /// When it fails, it may remove the members that were at fault.
  bool try_group(std::vector<Candidate>& group, Seconds reserve);
  bool try_apart(const std::vector<Candidate>& group, Seconds reserve);
  /// False when it fails the commands that are only checked.
  bool accept(const std::vector<Candidate>& group, const BuildPtr& combined,
              const PairedRuns& paired);
  void replace(BuildPtr build, const PairedRuns& paired);

  [[nodiscard]] std::vector<std::vector<OverrideKey>> removal_groups() const;
  [[nodiscard]] BuildPtr build_without(const std::vector<OverrideKey>& keys) const;
  /// The region whose time shows what a setting earns.
  [[nodiscard]] std::size_t judge_of(const OverrideKey& key) const;
  /// The functions in which a part is the judge of one of these.
  [[nodiscard]] std::set<std::size_t> judged_by_parts(const std::vector<OverrideKey>& keys) const;
  void try_without(const std::vector<OverrideKey>& group, Seconds reserve);

  SearchEnvironment env_;
  Screening& screening_;
  TrialCount& trials_;
  std::mt19937_64& random_;
  BuildPtr build_;
  Plan start_;
  bool separable_;
  bool starts_unconfirmed_;
  std::vector<double> gains_;
  std::vector<double> errors_;
  /// The region that each setting was adopted for.
  std::map<OverrideKey, std::size_t> owners_;
};

}  // namespace truecost
