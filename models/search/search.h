// The search for the fastest plan. Each round builds a few trials, screens them, and offers each
// region's winner to the incumbent.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "models/search/environment.h"
#include "models/search/experience.h"
#include "models/search/incumbent.h"
#include "models/search/proposer.h"
#include "models/search/screening.h"

namespace truecost {

/// What a search would lose if it ended now, beside its Experience.
struct Standing {
  Plan best;
  /// The same, with the settings that are ahead of it.
  Plan with_leaders;
  /// Those that have run, and are still being screened.
  std::vector<Attempt> undecided;
};

struct SearchOptions {
  std::uint64_t seed = 1;
  /// 0: no limit.
  std::size_t max_trials = 0;
  std::function<bool(const OverrideKey&)> allowed = [](const OverrideKey&) { return true; };
  /// Earlier winners, which are tried first.
  std::vector<Plan> suggestions;
  /// Of the plan to start from, if that has yet to be confirmed.
  double start_gain = 0;
  /// False when a region's cost also moves with the other regions' code, as under a score.
  bool regions_separable = true;
  /// Runs of the baseline that were made at once.
  std::vector<Costs> twin_runs;
  /// Of an interrupted search: its best plans, and the machine codes of its trials. Only those
  /// plans are run again.
  std::vector<Plan> leads;
  std::set<std::uint64_t> earlier_trials;
  /// Called after each block of runs, and whenever the best build has changed.
  std::function<void(const Standing&)> on_progress = [](const Standing&) {};
};

class Search {
 public:
  /// `baseline` is a watched build of the plan to start from, with two or more of its runs. The
  /// search may change the values of that plan, and takes nothing out of it.
  Search(SearchEnvironment env, SearchOptions options, Experience& experience,
         const BuildPtr& baseline, const std::vector<Costs>& baseline_runs);

  /// The best build, or the baseline. It leaves the time that is needed to confirm it.
  BuildPtr run();
  /// Whether the time that is left holds some trials, and a confirmation that takes so long.
  [[nodiscard]] bool can_resume(Seconds confirmation) const;
  /// Goes on, and leaves that time. Null unless it finds a better build.
  BuildPtr resume(Seconds confirmation);
  /// The best build's, by region. Biased, because the same runs chose it.
  [[nodiscard]] const std::vector<double>& gains() const { return best_.gains(); }
  /// Their standard errors.
  [[nodiscard]] const std::vector<double>& errors() const { return best_.errors(); }
  /// Nothing that is on offer is left to try.
  [[nodiscard]] bool is_exhausted() const { return out_of_moves_ && trials_.left() > 0; }
  /// The spread of one pair's gain for the whole program.
  [[nodiscard]] double noise() const { return screening_.serial_noise(); }

 private:
  [[nodiscard]] std::size_t whole() const { return gains().size() - 1; }
  [[nodiscard]] Seconds confirmation_time() const;
  [[nodiscard]] Seconds spare_time() const { return spare_time(confirmation_time()); }
  [[nodiscard]] Seconds spare_time(Seconds confirmation) const;
  [[nodiscard]] Seconds trial_time() const;

  void take_up_leads();
  BuildPtr run_rounds();
  void tell_standing() const;
  /// How many builds entered the screen; nothing when no move was left to try.
  std::optional<std::size_t> start_round();
  /// Takes out the trials whose full builds do not fit, and returns the plans of the others.
  std::vector<Plan> plans_in_time(std::vector<Trial>& trials);
  bool enter(const Trial& trial, const Plan& plan);
  std::size_t screen(std::size_t entered, Seconds allowance);
  std::vector<Block> next_blocks(std::size_t size);
  bool run_blocks();
  void record(const Block& block, const BlockCosts& costs);
  void disqualify(const Build& build);
  void set_aside_overlaps(std::vector<Candidate>& winners);
  bool adopt_winners(double errors);
  bool adopt(std::vector<Candidate> winners);
  void retire(const std::vector<Candidate>& candidates);

  SearchEnvironment env_;
  SearchOptions options_;
  std::mt19937_64 random_;
  Seconds budget_;
  BuildPtr baseline_;
  std::optional<Seconds> known_confirmation_time_;
  Proposer proposer_;
  Screening screening_;
  TrialCount trials_;
  Incumbent best_;
  /// The moves of each build that has not yet passed a run.
  std::map<std::int64_t, Trial> unproven_;
  /// The best build failed a run that it had passed before, so it cannot be trusted.
  bool best_failed_ = false;
  bool out_of_moves_ = false;
  std::size_t blocks_run_ = 0;
};

}  // namespace truecost
