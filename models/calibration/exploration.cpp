#include "models/calibration/exploration.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/calibration/rules.h"
#include "models/search/beliefs.h"

namespace truecost {
namespace {

// Builds that are made side by side, and stored as one step.
constexpr std::size_t kBatch = 8;
// A smaller part of a task cannot show its gain.
constexpr double kLeastWeight = 0.2;

struct Question {
  OverrideKey key;
  MeasuredDecision decision;
  double promise = 0;
};

/// By task.
using Questions = std::vector<std::vector<Question>>;

class Exploration {
 public:
  Exploration(ExperimentRunner& runner, const std::vector<Belief>& beliefs,
              std::span<const MeasuredDecision> known)
      : runner_(runner), programs_(runner.programs()), beliefs_(beliefs) {
    for (const MeasuredDecision& each : known) {
      known_.emplace(each.program, each.setting, each.features);
      ++asked_[each.setting];
    }
    for (const CorpusProgram& program : programs_) {
      Questions& own = waiting_.emplace_back();
      if (program.held_out) continue;
      for (const Task& task : program.tasks) own.push_back(questions_on(program, task));
    }
  }

  /// False once there is nothing left to ask.
  bool run_batch(const DecisionSink& keep) {
    std::vector<Experiment> experiments;
    std::vector<std::map<std::size_t, Question>> asked;
    while (experiments.size() < kBatch) {
      const std::optional<std::size_t> program = best_program();
      if (!program) break;
      Plan& plan = experiments.emplace_back(*program).plan;
      for (const auto& [task, question] : asked.emplace_back(take(*program)))
        plan[question.key] = question.decision.setting.value;
    }
    std::vector<MeasuredDecision> answers;
    for (std::size_t index = 0; const ExperimentResult& result : runner_.run(experiments)) {
      const CorpusProgram& program = programs_[experiments[index].program];
      for (auto& [task, question] : asked[index++]) {
        if (!result.failure.empty()) continue;
        const Observation& seen = result.observations[task];
        if (seen.code == program.tasks[task].own.code) continue;
        question.decision.gain = seen.gain;
        question.decision.error = seen.error;
        answers.push_back(question.decision);
      }
    }
    keep(answers);
    return !experiments.empty();
  }

 private:
  [[nodiscard]] std::vector<Question> questions_on(const CorpusProgram& program,
                                                   const Task& task) const {
    constexpr double kKeptPerValue = 0.8;
    constexpr double kKeptIfKnown = 0.02;
    std::vector<Question> all;
    for (const Offer& offer : task.offers) {
      double promise = offer.key.knob->promise * offer.weight;
      for (const int value : offer.values_to_try()) {
        const std::optional<Setting> setting = setting_of(offer, value);
        if (offer.weight < kLeastWeight || !setting || !may_serve(*setting)) continue;
        const Belief* belief = belief_on(beliefs_, *setting, offer.features);
        const bool is_known = known_.contains({program.name, *setting, offer.features});
        all.push_back(
            {offer.key,
             {program.name, *setting, offer.features, 0, 0, offer.weight},
             promise * (belief == nullptr ? 1 : belief->promise) * (is_known ? kKeptIfKnown : 1)});
        promise *= kKeptPerValue;
      }
    }
    return all;
  }

  /// Each further answer on one setting says less.
  double worth_of(const Question& question) {
    constexpr double kAnswersToHalve = 30;
    return question.promise / (1 + (asked_[question.decision.setting] / kAnswersToHalve));
  }

  auto best_of(std::vector<Question>& questions) {
    return std::ranges::max_element(questions, {},
                                    [this](const Question& each) { return worth_of(each); });
  }

  std::optional<std::size_t> best_program() {
    std::optional<std::size_t> best;
    double most = 0;
    for (std::size_t program = 0; program < programs_.size(); ++program) {
      double worth = 0;
      for (std::vector<Question>& questions : waiting_[program])
        worth += questions.empty() ? 0 : worth_of(*best_of(questions));
      worth /= programs_[program].build_seconds;
      if (worth > most) best = program;
      most = std::max(most, worth);
    }
    return best;
  }

  /// A question for each task, as long as none can change another's code.
  std::map<std::size_t, Question> take(std::size_t program) {
    const std::vector<Task>& tasks = programs_[program].tasks;
    std::multimap<double, std::size_t, std::greater<>> by_worth;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
      if (std::vector<Question>& own = waiting_[program][task]; !own.empty())
        by_worth.emplace(worth_of(*best_of(own)), task);
    }
    std::map<std::size_t, Question> taken;
    for (const auto& [worth, task] : by_worth) {
      const auto question = best_of(waiting_[program][task]);
      if (std::ranges::any_of(taken, [&](const auto& other) {
            return tasks[other.first].functions.contains(question->key.function) ||
                   tasks[task].functions.contains(other.second.key.function);
          }))
        continue;
      ++asked_[question->decision.setting];
      taken.emplace(task, *question);
      waiting_[program][task].erase(question);
    }
    return taken;
  }

  ExperimentRunner& runner_;
  const std::vector<CorpusProgram>& programs_;
  const std::vector<Belief>& beliefs_;
  std::set<std::tuple<std::string, Setting, Features>> known_;
  std::map<Setting, double> asked_;
  /// By program.
  std::vector<Questions> waiting_;
};

}  // namespace

void explore(ExperimentRunner& runner, const std::vector<Belief>& beliefs,
             std::span<const MeasuredDecision> known, const DecisionSink& keep) {
  Exploration exploration(runner, beliefs, known);
  while (exploration.run_batch(keep) && runner.has_time()) {
  }
}

}  // namespace truecost
