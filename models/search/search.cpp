#include "models/search/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "models/statistics/confirmation.h"
#include "models/statistics/statistics.h"

namespace truecost {
namespace {

constexpr std::size_t kRoundSize = 8;
// A longer block would share its one run of the best build among runs that the machine's drift
// has treated differently.
constexpr std::size_t kBlockSize = Runner::kMostAtOnce - 2;
constexpr std::size_t kRunsPerTrial = 2;
// A few undecided builds would spend half of all runs on the best build. In the next round they
// share its runs with new ones.
constexpr std::size_t kMostExtraBlocks = 4;
// In standard errors: the lead needed to win while the search goes on, and when it must end.
constexpr double kLeadToWin = 2.5;
constexpr double kLeadAtTheEnd = 1.5;
// Of the whole time. Less does not repay the build and the runs that adopting it takes.
constexpr double kLeastSaving = 0.007;
// Of the search's own figure, which is biased. Too few pairs lose the whole gain, and too many only
// a few trials, so this is on the low side.
constexpr double kShareThatHolds = 0.4;

bool everyone(const Candidate& /*candidate*/) { return true; }

}  // namespace

Search::Search(SearchEnvironment env, SearchOptions options, Experience& experience,
               const BuildPtr& baseline, const std::vector<Costs>& baseline_runs)
    : env_(env),
      options_(std::move(options)),
      random_(options_.seed),
      budget_(env.progress.time_left()),
      baseline_(baseline),
      proposer_(env, baseline->codes.size(), experience, options_.allowed),
      screening_(baseline_runs),
      trials_(*baseline, options_.max_trials, options_.earlier_trials),
      best_(env, screening_, trials_, random_, baseline, options_.regions_separable,
            options_.start_gain > 0) {
  for (std::size_t i = 1; i < options_.twin_runs.size(); ++i) {
    screening_.add_twins(options_.twin_runs[i - 1], options_.twin_runs[i]);
  }
  proposer_.rebase(*baseline, screening_.shares());
  for (const Plan& settings : options_.suggestions) proposer_.suggest(settings);
}

BuildPtr Search::run() {
  take_up_leads();
  return run_rounds();
}

bool Search::can_resume(Seconds confirmation) const {
  return !best_failed_ && !out_of_moves_ &&
         spare_time(confirmation) > 2 * trial_time() * env_.builder.width();
}

BuildPtr Search::resume(Seconds confirmation) {
  known_confirmation_time_ = confirmation;
  const Plan before = best_.build()->plan;
  BuildPtr best = run_rounds();
  return best_failed_ || best->plan == before ? nullptr : best;
}

BuildPtr Search::run_rounds() {
  while (spare_time() > Seconds(0) && !best_failed_) {
    const Seconds before = env_.progress.time_left();
    // The last of the time is better spent on the undecided than on a round that is cut short.
    const bool can_build =
        blocks_run_ == 0 || spare_time() > 1.5 * trial_time() * env_.builder.width();
    const std::optional<std::size_t> entered = can_build ? start_round() : std::nullopt;
    out_of_moves_ = can_build && !entered && spare_time() > Seconds(0);
    // Screening gets at most as long as building took; the undecided stay in for later rounds.
    const std::size_t blocks = screen(entered.value_or(1), before - env_.progress.time_left());
    if (!adopt_winners(kLeadToWin) && !entered && blocks == 0) break;
  }
  if (best_failed_) {
    options_.on_progress({});
    return baseline_;
  }
  adopt_winners(kLeadAtTheEnd);
  retire(screening_.take_if(everyone));
  best_.prune(confirmation_time());
  tell_standing();
  return best_.build();
}

void Search::take_up_leads() {
  std::set<std::uint64_t> entered = {best_.build()->machine_code};
  for (const Plan& plan : options_.leads) {
    const BuildPtr build = env_.builder.build(plan, BuildKind::kTrial);
    if (!build || !trials_.admit(*build) || !entered.insert(build->machine_code).second) continue;
    screening_.enter(
        {.region = whole(), .settings = plan, .from_code = best_.build()->codes.back()}, build);
  }
  if (screening_.candidates().empty()) return;
  screen(screening_.candidates().size(), budget_);
  // They have won or led before, so they need less of a lead.
  if (!best_failed_) adopt_winners(kLeadAtTheEnd);
}

void Search::tell_standing() const {
  Standing standing{.best = best_.build()->plan, .with_leaders = best_.build()->plan};
  for (const Candidate* leader : screening_.leaders()) {
    if (leader != nullptr && screening_.saving(*leader) > 0)
      standing.with_leaders = with_settings(standing.with_leaders, leader->move.settings);
  }
  for (const Candidate& candidate : screening_.candidates()) {
    if (!candidate.gains.empty() && !candidate.move.is_sum)
      standing.undecided.push_back(attempt_of(candidate.move, Outcome::kNoGain));
  }
  options_.on_progress(standing);
}

Seconds Search::confirmation_time() const {
  if (known_confirmation_time_) return *known_confirmation_time_;
  // The baseline is slower than the runs of late.
  const double lead = gains().back() + options_.start_gain;
  const Seconds pair = (1 + std::exp(lead)) * env_.runner.whole_run();
  const double gain = std::max(kShareThatHolds * lead, 0.03);
  // A build that is slower than expected would take all the time of a few short runs.
  const Seconds wanted =
      (Confirmation::pairs_needed(gain, noise()) * pair) + env_.builder.full_build();
  // A gain far above the noise needs little, and with none yet the time is better spent on finding
  // one.
  const bool needs_little = lead > std::max(0.2, 3 * noise()) || !best_.needs_confirming();
  const Seconds affordable = (needs_little ? 0.12 : 0.3) * budget_;
  const Seconds runs =
      std::max<Seconds>((Confirmation::kFewestPairs + 2) * pair, std::min(wanted, affordable));
  // The winner's own, and beside it those for a second layout.
  const double builds = best_.needs_confirming() && lead < Confirmation::kLayoutLuck ? 2 : 1;
  return runs + (builds * env_.builder.full_build());
}

// Also sets aside the time to combine the last winners, and to prune.
Seconds Search::spare_time(Seconds confirmation) const {
  const Seconds combining = (1.5 * env_.builder.typical_build()) + (6 * env_.runner.typical_run());
  return env_.progress.time_left() - confirmation - combining -
         std::min<Seconds>(best_.pruning_time(), 0.1 * budget_);
}

Seconds Search::trial_time() const {
  return env_.builder.typical_build() +
         (kRunsPerTrial * env_.runner.typical_run() / env_.runner.lanes());
}

std::optional<std::size_t> Search::start_round() {
  const std::size_t left = trials_.left();
  if (left == 0) return std::nullopt;
  const Seconds run = env_.runner.typical_run() / env_.runner.lanes();
  const auto width = static_cast<double>(env_.builder.width());
  // Whole batches, since one compile takes as long as one on each core.
  const auto affordable = static_cast<std::size_t>(
      width * std::max(1.0, std::floor(spare_time() / trial_time() / 2 / width)));
  // One trial is kept for the combination of the winners.
  const std::size_t count =
      std::min({std::max({kRoundSize, env_.builder.width(), kBlockSize * env_.runner.lanes()}),
                affordable, std::max<std::size_t>(left, 2) - 1});
  const Seconds patience = std::min<Seconds>(count * trial_time(), spare_time() / 3);
  std::vector<Trial> trials =
      proposer_.propose(count, patience, env_.progress.time_left() - spare_time());
  if (trials.empty()) return std::nullopt;
  // The last trial has one move, so that it needs no combination.
  if (left == 1) trials.front().resize(1);
  const std::vector<Plan> plans = plans_in_time(trials);
  if (plans.empty()) return 0;
  const auto by_share = [this](const Move& move) { return screening_.shares()[move.region]; };
  env_.progress.announce_trial(std::ranges::max(trials.back(), {}, by_share).settings);
  env_.builder.prepare(plans);
  std::size_t entered = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const bool has_time = env_.progress.time_left() > confirmation_time() + (entered * run);
    if (has_time && enter(trials[i], plans[i])) ++entered;
  }
  return entered;
}

std::vector<Plan> Search::plans_in_time(std::vector<Trial>& trials) {
  const double batches = std::floor(spare_time() / 2 / env_.builder.full_build());
  double full_builds_left = batches * static_cast<double>(env_.builder.width());
  std::vector<Plan> plans;
  for (Trial& trial : std::exchange(trials, {})) {
    Plan plan = with_moves(best_.build()->plan, trial);
    if (env_.builder.needs_full_build(plan) && --full_builds_left < 0) {
      // One that no later round could afford either would be proposed in each.
      for (const Move& move : trial) {
        if (batches >= 1) proposer_.put_back(move);
      }
      continue;
    }
    plans.push_back(std::move(plan));
    trials.push_back(std::move(trial));
  }
  return plans;
}

bool Search::enter(const Trial& trial, const Plan& plan) {
  const BuildPtr build = env_.builder.build(plan, BuildKind::kTrial);
  if (!build) {
    proposer_.split(trial, Outcome::kNotBuilt);
    return false;
  }
  const bool seen = trials_.seen(*build);
  for (const Move& move : trial) {
    if (build->codes[move.region].empty()) {
      // The function is now inlined, so its time went to its callers.
      proposer_.suggest(move.settings);
    } else if (seen || !proposer_.claim_code(move.region, build->codes)) {
      proposer_.report(move, Outcome::kSameCode);
    } else if (trials_.admit(*build)) {
      screening_.enter(move, build);
      unproven_[build->id].push_back(move);
    }
  }
  if (!unproven_.contains(build->id)) return false;
  // A score can improve while the changed code's share of the samples says otherwise.
  if (!options_.regions_separable && trial.front().region != whole()) {
    screening_.enter({.region = whole(),
                      .settings = with_moves({}, unproven_.at(build->id)),
                      .from_code = best_.build()->codes.back(),
                      .is_sum = true},
                     build);
  }
  return true;
}

std::size_t Search::screen(std::size_t entered, Seconds allowance) {
  const Seconds until = env_.progress.time_left() - allowance;
  const std::size_t at_once = kBlockSize * env_.runner.lanes();
  const std::size_t fewest =
      (env_.runner.runs_together() ? 1 : kRunsPerTrial) * ((entered + at_once - 1) / at_once);
  std::size_t blocks = 0;
  while (blocks < fewest
             ? env_.progress.time_left() > confirmation_time() + env_.builder.typical_build()
             : blocks < fewest + kMostExtraBlocks && env_.progress.time_left() > until &&
                   spare_time() > Seconds(0)) {
    if (!run_blocks()) break;
    ++blocks;
  }
  return blocks;
}

// Where too few builds are in doubt to fill the lanes, they run in several.
std::vector<Block> Search::next_blocks(std::size_t size) {
  const std::vector<BuildPtr> due = screening_.next_builds(size * env_.runner.lanes());
  if (due.empty()) return {};
  const std::size_t distinct = (due.size() + size - 1) / size;
  std::vector<Block> blocks(env_.runner.lanes());
  for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
    for (std::size_t i = lane % distinct; i < due.size(); i += distinct) {
      blocks[lane].push_back(due[i]);
    }
    std::ranges::shuffle(blocks[lane], random_);
  }
  return blocks;
}

bool Search::run_blocks() {
  // A second run of the best build tells the noise, and takes a candidate's place.
  const bool twins = env_.runner.runs_together() && blocks_run_ % 2 == 1;
  std::vector<Block> blocks =
      next_blocks(env_.runner.runs_together() && !twins ? kBlockSize + 1 : kBlockSize);
  if (blocks.empty()) return false;
  ++blocks_run_;
  for (Block& block : blocks) {
    // In the middle, the best build's run is nearest in time to all the others.
    const std::size_t middle = (block.size() + (random_() % 2)) / 2;
    block.insert(block.begin() + static_cast<std::ptrdiff_t>(middle), best_.build());
    if (twins) block.push_back(best_.build());
  }
  const std::vector<BlockCosts> costs = env_.runner.run_blocks(blocks);
  for (std::size_t lane = 0; lane < blocks.size() && !best_failed_; ++lane) {
    record(blocks[lane], costs[lane]);
  }
  retire(screening_.take_losers());
  if (!best_failed_) tell_standing();
  return !best_failed_;
}

void Search::record(const Block& block, const BlockCosts& costs) {
  std::vector<Costs> best;
  for (std::size_t i = 0; i < block.size(); ++i) {
    if (block[i] != best_.build()) continue;
    best_failed_ = !costs[i];
    if (best_failed_) return;
    best.push_back(*costs[i]);
  }
  screening_.add_reference(best.front());
  if (best.size() > 1) screening_.add_twins(best.front(), best.back());
  Costs reference = best.front();
  std::ranges::transform(reference.regions, best.back().regions, reference.regions.begin(),
                         [](double one, double other) { return std::midpoint(one, other); });
  for (std::size_t i = 0; i < block.size(); ++i) {
    if (block[i] == best_.build()) continue;
    if (!costs[i]) disqualify(*block[i]);
    unproven_.erase(block[i]->id);
    if (costs[i]) screening_.record(*block[i], *costs[i], reference);
  }
}

void Search::disqualify(const Build& build) {
  const std::vector<Candidate> all = screening_.take_if(
      [&](const Candidate& candidate) { return candidate.build.get() == &build; });
  if (const auto first_run = unproven_.find(build.id); first_run != unproven_.end()) {
    for (const Move& move : first_run->second) proposer_.release_code(move.region, build.codes);
    proposer_.split(first_run->second, Outcome::kRunFailed);
  } else {
    for (const Candidate& candidate : all) proposer_.report(candidate.move, Outcome::kRunFailed);
  }
}

// Where both a function and its parts have winners, the lesser are tried again on top of the
// others.
void Search::set_aside_overlaps(std::vector<Candidate>& winners) {
  const auto is_part = [this](const Candidate& winner) {
    return env_.builder.function_of(winner.move.region) != winner.move.region;
  };
  std::map<std::size_t, double> lead_of_parts;
  for (const Candidate& winner : winners) {
    lead_of_parts[env_.builder.function_of(winner.move.region)] +=
        (is_part(winner) ? 1 : -1) * screening_.saving(winner);
  }
  std::erase_if(winners, [&](const Candidate& winner) {
    const bool lesser =
        is_part(winner) != (lead_of_parts[env_.builder.function_of(winner.move.region)] > 0);
    if (lesser) proposer_.report(winner.move, Outcome::kFaster);
    return lesser;
  });
}

bool Search::adopt_winners(double errors) {
  std::vector<Candidate> narrow = screening_.take_winners(errors, kLeastSaving);
  set_aside_overlaps(narrow);
  const auto is_wide = [this](const Candidate& winner) { return winner.move.region == whole(); };
  const auto found = std::ranges::find_if(narrow, is_wide);
  if (found == narrow.end()) return adopt(narrow);

  const Candidate wide = std::move(*found);
  narrow.erase(found);
  double narrow_saving = 0;
  for (const Candidate& winner : narrow) narrow_saving += screening_.saving(winner);
  // The better goes first, and the other must then add to it. A tie goes to the narrow settings,
  // which disturb less.
  const bool wide_first = screening_.saving(wide) > 1.1 * narrow_saving;
  const bool first = adopt(wide_first ? std::vector{wide} : narrow);
  return adopt(wide_first ? narrow : std::vector{wide}) || first;
}

bool Search::adopt(std::vector<Candidate> winners) {
  const BuildPtr before = best_.build();
  std::erase_if(winners, [&](const Candidate& winner) {
    const bool is_in = with_settings(before->plan, winner.move.settings) == before->plan;
    if (is_in) proposer_.report(winner.move, Outcome::kFaster);
    return is_in;
  });
  if (winners.empty()) return false;
  const std::vector<Candidate> adopted = best_.absorb(winners, confirmation_time());
  for (const Candidate& winner : winners) {
    const bool held = std::ranges::any_of(
        adopted, [&](const Candidate& other) { return other.move.region == winner.move.region; });
    proposer_.report(winner.move, held ? Outcome::kFaster : Outcome::kNoGain,
                     held ? std::optional(screening_.standing(winner)) : std::nullopt);
  }
  if (adopted.empty()) return false;

  // A candidate stays only if it is still a change to the very code that it would replace.
  const Build& now = *best_.build();
  const bool all_stale = !options_.regions_separable || adopted.front().move.region == whole();
  retire(screening_.take_if([&](const Candidate& candidate) {
    return all_stale || now.codes[candidate.move.region] != before->codes[candidate.move.region];
  }));
  proposer_.rebase(now, screening_.shares());
  tell_standing();
  return true;
}

void Search::retire(const std::vector<Candidate>& candidates) {
  for (const Candidate& candidate : candidates) {
    if (candidate.gains.empty()) {
      proposer_.release_code(candidate.move.region, candidate.build->codes);
      proposer_.put_back(candidate.move);
    } else {
      proposer_.report(candidate.move, screening_.outcome(candidate),
                       screening_.standing(candidate));
    }
  }
}

}  // namespace truecost
