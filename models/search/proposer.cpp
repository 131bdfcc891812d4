#include "models/search/proposer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/plan/catalogue.h"
#include "models/search/beliefs.h"

namespace truecost {
namespace {

constexpr double kPromiseKeptPerValue = 0.7;
constexpr double kSuggestionPromise = 1000;
// A loop with less of its function's time than this cannot repay a trial.
constexpr double kLeastWeight = 0.01;

std::vector<int> values_to_try(const Offer& offer, const Plan& best) {
  std::vector<int> values = offer.values_to_try();
  if (const auto in_force = best.find(offer.key); in_force != best.end())
    std::erase(values, in_force->second);
  return values;
}

/// The companions go to the hot function, which may have inlined the one that the setting is for.
Plan with_companions(Plan setting, const std::vector<Offer>& offers,
                     const std::function<bool(const OverrideKey&)>& allowed) {
  const KnobId knob = setting.begin()->first.knob;
  if (knob->pays_with.size() == 0 || setting.begin()->second == knob->llvm_value()) return setting;
  const auto late = std::ranges::find_if(offers, [](const Offer& offer) {
    return offer.key.layer == Layer::kFunction && !offer.key.knob->acts_early;
  });
  const OverrideKey host = late == offers.end() ? setting.begin()->first : late->key;
  for (const Companion& companion : knob->pays_with) {
    const OverrideKey key{.unit = host.unit, .function = host.function, .knob = *companion.knob};
    if (allowed(key)) setting[key] = companion.value;
  }
  return setting;
}

/// Of settings that all have one value, a site's is idle beside its whole function's.
Plan without_covered_sites(const Plan& settings) {
  Plan needed;
  for (const auto& [key, value] : settings) {
    OverrideKey function = key;
    function.site.clear();
    if (key.site.empty() || !settings.contains(function)) needed.emplace(key, value);
  }
  return needed;
}

}  // namespace

Plan with_moves(Plan plan, const Trial& trial) {
  for (const Move& move : trial) plan = with_settings(std::move(plan), move.settings);
  return plan;
}

Proposer::Proposer(SearchEnvironment env, std::size_t regions, Experience& experience,
                   std::function<bool(const OverrideKey&)> allowed)
    : env_(env),
      experience_(experience),
      allowed_(std::move(allowed)),
      ready_(regions),
      previewed_codes_(regions),
      built_codes_(regions) {
  for (std::size_t region = 0; region < regions; ++region) queues_.emplace_back(region, experience);
}

void Proposer::rebase(const Build& best, const std::vector<double>& shares) {
  for (std::size_t region = 0; region < queues_.size(); ++region) {
    if (!best_codes_.empty() && best_codes_[region] != best.codes[region]) {
      for (const Move& move : std::exchange(ready_[region], {})) put_back(move);
      // Code that was previewed but never built is still unexplored.
      previewed_codes_[region] = built_codes_[region];
    }
    queues_[region].restart(best.codes[region]);
    claim_code(region, best.codes);
    previewed_codes_[region].insert(best.codes[region]);
  }
  env_.builder.start_from(best);
  best_plan_ = best.plan;
  best_codes_ = best.codes;
  shares_ = shares;

  std::map<Plan, std::pair<Plan, double>> everywhere;
  const std::vector<std::vector<Offer>> offers = env_.builder.offers(best);
  for (std::size_t region = 0; region < whole(); ++region) {
    enqueue(region, offers[region], everywhere);
  }
  for (auto& [kind, merged] : everywhere) {
    queues_[whole()].add(without_covered_sites(merged.first), merged.second);
  }
  for (const Plan& settings : suggestions_) {
    if (with_settings(best_plan_, settings) != best_plan_) {
      queues_[whole()].add(settings, kSuggestionPromise);
    }
  }
}

// A knob that only a whole run can judge takes a trial to itself, so it is also tried in all hot
// functions at once: `everywhere` gathers those settings and their promise, by knob and value.
void Proposer::enqueue(std::size_t region, const std::vector<Offer>& offers,
                       std::map<Plan, std::pair<Plan, double>>& everywhere) {
  // Settings for minor code would only lengthen the plan.
  const double least_merged = *std::max_element(shares_.begin(), shares_.end() - 1) / 20;
  for (const Offer& offer : offers) {
    const KnobId knob = offer.key.knob;
    if (offer.weight < kLeastWeight || !allowed_(offer.key)) continue;
    const bool needs_whole_run = knob->moves_time || offer.key.layer != Layer::kFunction;
    double promise = knob->promise * offer.weight;
    for (const int value : values_to_try(offer, best_plan_)) {
      const Plan settings = {{offer.key, value}};
      MoveQueue& queue = queues_[needs_whole_run ? whole() : region];
      const double scale = needs_whole_run ? shares_[region] / 2 : 1;
      std::optional<MeasuredDecision> decision;
      double belief = 1;
      if (const std::optional<Setting> setting = setting_of(offer, value);
          setting && !best_plan_.contains(offer.key)) {
        const double share =
            offer.key.site.empty() ? 1 : std::min(1.0, offer.weight / offer.relevance);
        decision = {.setting = *setting,
                    .features = offer.features,
                    .share = needs_whole_run ? shares_[region] : share};
        if (const Belief* known = belief_on(experience_.beliefs(), *setting, offer.features))
          belief = known->promise;
      }
      queue.add(settings, promise * scale * belief, decision);
      if (const Plan together = with_companions(settings, offers, allowed_); together != settings)
        queue.add(together, promise * scale * kPromiseKeptPerValue);
      if (needs_whole_run && shares_[region] * offer.weight >= least_merged) {
        auto& merged = everywhere[{{{.knob = offer.key.knob, .match = offer.key.match}, value}}];
        merged.first.insert(*settings.begin());
        merged.second = std::min(knob->promise, merged.second + (promise * shares_[region]));
      }
      promise *= kPromiseKeptPerValue;
    }
  }
}

void Proposer::suggest(Plan settings) {
  if (settings.empty()) return;
  queues_[whole()].add(settings, kSuggestionPromise);
  suggestions_.push_back(std::move(settings));
}

std::size_t Proposer::whole_program_trials(std::size_t count) const {
  double narrow = 0;
  for (std::size_t region = 0; region < whole(); ++region) {
    narrow += shares_[region] * queues_[region].best_promise();
  }
  const double wide = queues_[whole()].best_promise();
  if (wide == 0) return 0;
  if (narrow == 0) return count;
  // In proportion to their promise, but a suggestion is one trial and must not claim the round.
  const double part = std::min(0.5, wide / (wide + (2 * narrow)));
  const auto trials = static_cast<std::size_t>(std::lround(part * static_cast<double>(count)));
  return wide > narrow ? std::max<std::size_t>(trials, 1) : trials;
}

// A trial changes either a function as a whole or its parts, whichever promises more.
std::vector<std::size_t> Proposer::regions_due(std::size_t wanted) const {
  std::vector<std::size_t> trials_for_parts(whole());
  std::vector<double> promise_of_parts(whole());
  std::vector<std::size_t> due;
  for (std::size_t region = 0; region < whole(); ++region) {
    const std::size_t function = env_.builder.function_of(region);
    if (function == region) continue;
    trials_for_parts[function] = std::max(trials_for_parts[function], ready_[region].size());
    if (ready_[function].size() + ready_[region].size() >= wanted) continue;
    promise_of_parts[function] += shares_[region] * queues_[region].best_promise();
    due.push_back(region);
  }
  for (std::size_t region = 0; region < whole(); ++region) {
    if (env_.builder.function_of(region) != region ||
        ready_[region].size() + trials_for_parts[region] >= wanted ||
        shares_[region] * queues_[region].best_promise() <= promise_of_parts[region]) {
      continue;
    }
    std::erase_if(due, [&](std::size_t part) { return env_.builder.function_of(part) == region; });
    due.push_back(region);
  }
  return due;
}

// Among many small regions, some always lack a move.
bool Proposer::repays_preview(const std::vector<std::size_t>& due) const {
  double lacking = 0;
  for (const std::size_t region : due) {
    if (queues_[region].best_promise() > 0) lacking += shares_[region];
  }
  double supplied = 0;
  for (std::size_t region = 0; region < whole(); ++region) {
    if (!ready_[region].empty() && std::ranges::count(due, region) == 0)
      supplied += shares_[region];
  }
  return lacking > supplied / 4;
}

Trial Proposer::take_for_preview(std::size_t narrow_wanted, std::size_t whole_wanted) {
  Trial trial;
  if (whole_wanted > 0) {
    if (auto move = queues_[whole()].take()) return {*std::move(move)};
  }
  // Two regions may both want a knob in a callee that they share; only one can have it.
  std::map<std::string, std::size_t> claimed;
  const std::vector<std::size_t> due = regions_due(narrow_wanted);
  if (!repays_preview(due)) return {};
  for (const std::size_t region : due) {
    auto move = queues_[region].take();
    if (!move) continue;
    const OverrideKey& key = move->settings.begin()->first;
    const std::size_t function = env_.builder.function_of(region);
    if (claimed.try_emplace(key.unit + ':' + key.function, function).first->second == function) {
      trial.push_back(*std::move(move));
    } else {
      put_back(*move);
    }
  }
  return trial;
}

void Proposer::preview(const std::vector<Trial>& trials) {
  std::vector<Plan> plans;
  plans.reserve(trials.size());
  for (const Trial& trial : trials) plans.push_back(with_moves(best_plan_, trial));
  const std::vector<Codes> previews = env_.builder.preview(plans);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    for (const Move& move : trials[i]) {
      const std::string& code = previews[i][move.region];
      if (code.empty() || previewed_codes_[move.region].insert(code).second) {
        ready_[move.region].push_back(move);
      } else {
        report(move, Outcome::kSameCode);
      }
    }
  }
}

Trial Proposer::take_ready() {
  Trial trial;
  // Functions come before their parts.
  std::set<std::size_t> changed;
  for (std::size_t region = 0; region < whole(); ++region) {
    if (ready_[region].empty() || changed.contains(env_.builder.function_of(region))) continue;
    changed.insert(region);
    trial.push_back(std::move(ready_[region].front()));
    ready_[region].pop_front();
  }
  return trial;
}

std::vector<Trial> Proposer::propose(std::size_t count, Seconds patience, Seconds reserve) {
  std::vector<Trial> trials;
  for (; trials.size() < count && !halves_.empty(); halves_.pop_front()) {
    trials.push_back(std::move(halves_.front()));
  }
  const std::size_t whole_wanted = whole_program_trials(count - trials.size());
  const std::size_t narrow_wanted = count - trials.size() - whole_wanted;

  const Seconds give_up_at = env_.progress.time_left() - patience;
  const auto any_ready = [this] {
    return std::ranges::any_of(ready_, [](const auto& moves) { return !moves.empty(); });
  };
  while (env_.progress.time_left() > give_up_at ||
         (!any_ready() && env_.progress.time_left() > reserve)) {
    std::vector<Trial> batch;
    std::size_t whole_missing = whole_wanted - std::min(whole_wanted, ready_[whole()].size());
    while (batch.size() < env_.builder.width()) {
      Trial trial = take_for_preview(narrow_wanted, whole_missing);
      if (trial.empty()) break;
      if (trial.front().region == whole()) --whole_missing;
      batch.push_back(std::move(trial));
    }
    if (batch.empty()) break;
    preview(batch);
  }

  for (auto& moves = ready_[whole()]; trials.size() < count && !moves.empty(); moves.pop_front()) {
    trials.push_back({std::move(moves.front())});
  }
  while (trials.size() < count) {
    Trial trial = take_ready();
    if (trial.empty()) break;
    trials.push_back(std::move(trial));
  }
  // One kind of move ran out while the other still has some.
  const auto waiting = [](const MoveQueue& queue) { return queue.best_promise() > 0; };
  if (trials.empty() && env_.progress.time_left() > give_up_at &&
      std::ranges::any_of(queues_, waiting)) {
    return propose(count, env_.progress.time_left() - give_up_at, reserve);
  }
  return trials;
}

void Proposer::split(Trial failed, Outcome reason) {
  if (failed.size() == 1) {
    report(failed.front(), reason);
    return;
  }
  const auto middle = failed.begin() + (std::ssize(failed) / 2);
  halves_.emplace_back(failed.begin(), middle);
  halves_.emplace_back(middle, failed.end());
}

bool Proposer::claim_code(std::size_t region, const Codes& codes) {
  return built_codes_[region].insert(codes[region]).second;
}

void Proposer::release_code(std::size_t region, const Codes& codes) {
  built_codes_[region].erase(codes[region]);
}

void Proposer::report(const Move& move, Outcome outcome, std::optional<MeasuredGain> gain) {
  if (!move.is_sum) queues_[move.region].report(move, outcome, gain);
}

void Proposer::put_back(const Move& move) {
  if (!move.is_sum) queues_[move.region].put_back(move);
}

}  // namespace truecost
