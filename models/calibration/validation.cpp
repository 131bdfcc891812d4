#include "models/calibration/validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "models/calibration/rules.h"

namespace truecost {
namespace {

// Any change moves code in memory, which alone is worth about this much to a task.
constexpr double kPlacementError = 0.02;
// Two-sided, at 90%.
constexpr double kErrorsToBeSure = 1.645;
// A rule may cost no task the first. It may cost one the second only if it gains ten times all that
// it loses.
constexpr double kMostTaskLoss = 0.2;
constexpr double kNotableTaskLoss = 0.1;
constexpr double kMostProgramLoss = 0.02;

/// The gains of the tasks whose code changed.
struct Effect {
  std::vector<double> gains;
  double variance = 0;

  void add(const Observation& before, const Observation& after) {
    if (before.code == after.code) return;
    gains.push_back(after.gain - before.gain);
    variance += std::pow(std::hypot(before.error, after.error, kPlacementError), 2);
  }
  [[nodiscard]] double sum() const { return std::reduce(gains.begin(), gains.end()); }
  [[nodiscard]] double margin() const { return kErrorsToBeSure * std::sqrt(variance); }
};

// LLVM's own choice hides the other settings of a place, so any offer of the knob counts.
bool may_change(const Override& rule, const CorpusProgram& program) {
  return std::ranges::any_of(program.tasks, [&](const Task& task) {
    return std::ranges::any_of(task.offers, [&](const Offer& offer) {
      return offer.key.knob == rule.knob && rule.when.holds(offer.features);
    });
  });
}

std::string objection_to(const Effect& effect, bool must_gain) {
  double lost = 0;
  double worst = 0;
  for (const double gain : effect.gains) {
    lost += std::max(0.0, -gain);
    worst = std::max(worst, -gain);
  }
  if (worst > kMostTaskLoss || (worst > kNotableTaskLoss && effect.sum() < 10 * lost))
    return "it slows a task by over a tenth";
  if (!must_gain) return effect.sum() < -effect.margin() ? "it loses more than it gains" : "";
  if (effect.gains.empty()) return "it changes nothing more";
  return effect.sum() > effect.margin() ? "" : "it gains nothing more";
}

class RuleChoice {
 public:
  RuleChoice(ExperimentRunner& runner, Model& model) : runner_(runner), model_(model) {
    for (const CorpusProgram& program : runner.programs()) {
      std::vector<Observation>& own = present_.emplace_back();
      for (const Task& task : program.tasks) own.push_back(task.own);
    }
  }

  void consider(const Override& rule, bool must_gain) {
    ProposalOutcome& outcome =
        model_.proposals.emplace_back(ProposalOutcome{.name = describe_setting(rule, rule.value)});
    outcome.verdict = "the budget left no time for it";
    if (!runner_.has_time()) return;
    Plan plan = model_.plan;
    plan.emplace(rule, rule.value);
    std::vector<Experiment> experiments;
    for (std::size_t index = 0; index < present_.size(); ++index) {
      const CorpusProgram& program = runner_.programs()[index];
      if (!program.held_out && may_change(rule, program)) experiments.push_back({index, plan});
    }
    std::vector<std::vector<Observation>> next = present_;
    Effect effect;
    for (std::size_t index = 0; ExperimentResult& result : runner_.run(experiments)) {
      outcome.verdict = result.failure;
      if (!result.failure.empty()) return;
      std::vector<Observation>& own = next[experiments[index++].program];
      for (std::size_t task = 0; task < own.size(); ++task)
        effect.add(own[task], result.observations[task]);
      own = std::move(result.observations);
    }
    outcome.changed = effect.gains.size();
    for (const double gain : effect.gains) outcome.speedups.push_back(std::exp(gain));
    outcome.verdict = objection_to(effect, must_gain);
    outcome.kept = outcome.verdict.empty();
    if (!outcome.kept) return;
    outcome.verdict = "kept";
    model_.plan = std::move(plan);
    present_ = std::move(next);
  }

 private:
  ExperimentRunner& runner_;
  Model& model_;
  /// By program and task, under the rules kept so far.
  std::vector<std::vector<Observation>> present_;
};

KernelOutcome outcome_of(const CorpusProgram& program, const Task& task, const Observation& seen) {
  return {.name = program.name + '.' + task.name,
          .family = program.name,
          .transform = task.own.loop.transform,
          .role = "test",
          .llvm_decision = task.own.loop.summary,
          .model_decision = seen.loop.summary,
          .speedup = std::exp(seen.gain)};
}

Effect effect_on(const CorpusProgram& program, const ExperimentResult& result) {
  Effect effect;
  for (std::size_t task = 0; const Observation& seen : result.observations)
    effect.add(program.tasks[task++].own, seen);
  return effect;
}

bool is_harmed(const CorpusProgram& program, const ExperimentResult& result) {
  const Effect effect = effect_on(program, result);
  return !result.failure.empty() ||
         effect.sum() + effect.margin() <
             -kMostProgramLoss * static_cast<double>(program.tasks.size());
}

/// Takes out the rule without which that program does best.
void withdraw_worst_rule(ExperimentRunner& runner, std::size_t index, Model& model) {
  const CorpusProgram& program = runner.programs()[index];
  std::vector<Experiment> experiments;
  for (const auto& [rule, value] : model.plan)
    experiments.emplace_back(index, model.plan).plan.erase(rule);
  const std::vector<ExperimentResult> results = runner.run(experiments);
  const auto best = std::ranges::max_element(results, {}, [&](const ExperimentResult& result) {
    return std::pair(result.failure.empty(), effect_on(program, result).sum());
  });
  const auto worst = std::next(model.plan.begin(), best - results.begin());
  for (ProposalOutcome& outcome : model.proposals) {
    if (outcome.name != describe_setting(worst->first, worst->second)) continue;
    outcome.kept = false;
    outcome.verdict = fmt::format("it slows {}, a held-out program", program.name);
  }
  model.plan.erase(worst);
}

}  // namespace

void choose_rules(ExperimentRunner& runner, Model& model) {
  std::multimap<double, Override, std::greater<>> by_worth;
  for (const Belief& belief : model.beliefs) {
    if (belief.confident)
      by_worth.emplace(std::log(belief.speedup) * belief.programs, rule_of(belief));
  }
  RuleChoice choice(runner, model);
  // Those were measured directly, so the corpus need not hold code that gains.
  for (const Override& rule : cost_corrections(model.costs))
    choice.consider(rule, /*must_gain=*/false);
  for (const auto& [worth, rule] : by_worth) choice.consider(rule, /*must_gain=*/true);
}

void test_on_held_out(ExperimentRunner& runner, Model& model) {
  std::vector<Experiment> experiments;
  for (std::size_t index = 0; index < runner.programs().size(); ++index) {
    if (runner.programs()[index].held_out) experiments.push_back({index});
  }
  const std::size_t rules = model.plan.size();
  std::vector<ExperimentResult> results;
  for (bool harms = true; harms;) {
    for (Experiment& experiment : experiments) experiment.plan = model.plan;
    results = runner.run(experiments);
    harms = false;
    for (std::size_t index = 0; index < experiments.size() && !harms; ++index) {
      harms = is_harmed(runner.programs()[experiments[index].program], results[index]);
      if (harms) withdraw_worst_rule(runner, experiments[index].program, model);
    }
    if (harms && !runner.has_time()) model.plan = {};
  }

  Effect all;
  for (std::size_t index = 0; const ExperimentResult& result : results) {
    const CorpusProgram& program = runner.programs()[experiments[index++].program];
    for (std::size_t task = 0; const Observation& seen : result.observations) {
      all.add(program.tasks[task].own, seen);
      model.kernels.push_back(outcome_of(program, program.tasks[task++], seen));
    }
  }
  HeldOut& test = model.held_out;
  test.kernels = model.kernels.size();
  const auto mean_speedup = [&](double sum) { return std::exp(sum / std::max(test.kernels, 1U)); };
  test.speedup = mean_speedup(all.sum());
  test.low = mean_speedup(all.sum() - all.margin());
  test.high = mean_speedup(all.sum() + all.margin());
  model.accepted = test.low > 1;
  model.verdict =
      fmt::format("it {} LLVM's on {} held-out libraries{}",
                  model.accepted ? "beat" : "did not beat", experiments.size(),
                  model.plan.size() < rules ? ", without the rules that slowed one of them" : "");
  if (model.plan.empty()) model.verdict = "no rule helped some programs and spared the others";
  if (!model.accepted) model.plan = {};
}

}  // namespace truecost
