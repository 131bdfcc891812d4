#include "models/calibration/calibration.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "models/plan/catalogue.h"
#include "models/plan/knobs.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr const char* kLoops = "loop-vectorize";
constexpr const char* kBlocks = "slp";
constexpr std::array kWidths = {1, 2, 4, 8, 16, 32, 64};
// No SLP tree gains this much, and hardly any loses as much as the last.
constexpr std::array kSlpThresholds = {1000, 0, -3, -20};
constexpr double kWrongWidth = 1.1;
// Experiments that are built and timed together, and stored as one step.
constexpr std::size_t kBatch = 6;
// Builds of the whole corpus that screening leaves time for.
constexpr std::size_t kReservedBuilds = 8;

class Calibration {
 public:
  Calibration(const std::vector<Kernel>& corpus, ExperimentRunner& runner)
      : corpus_(corpus), runner_(runner) {}

  CalibratedModel run();

 private:
  /// An empty transform stands for all.
  [[nodiscard]] std::vector<std::size_t> kernels_of(std::string_view transform,
                                                    bool with_test) const;
  [[nodiscard]] std::vector<std::size_t> kernels_showing(const Proposal& proposal) const;
  std::vector<Observations> sweep(const char* transform, KnobId knob, std::span<const int> values);
  std::vector<Observations> without_gathers(const std::vector<Observations>& by_width);
  std::vector<Observations> observe(const std::vector<Experiment>& experiments);
  std::vector<CostSample> operation_samples();
  void fit(const char* transform, const std::vector<Observations>& forms,
           std::vector<CostSample> samples);
  [[nodiscard]] std::vector<Choice> choices_in(const std::vector<Observations>& forms) const;
  void note_widths(const std::vector<Observations>& by_width);
  void screen(const std::vector<Proposal>& proposals);
  void combine();
  void test();
  [[nodiscard]] WidthErrors width_errors(const Observations& chosen) const;

  const std::vector<Kernel>& corpus_;
  ExperimentRunner& runner_;
  CalibratedModel model_;
  /// Each kernel, with each cost knob that prices some vector form of it.
  std::set<std::pair<std::size_t, KnobId>> costs_used_;
  /// The proposals that may be kept, by their worth on the fitting families.
  std::multimap<std::pair<bool, double>, std::size_t, std::greater<>> promising_;
};

CalibratedModel Calibration::run() {
  runner_.begin_phase("operations");
  model_.operations = runner_.time_operations();
  const std::vector<CostSample> operations = operation_samples();

  runner_.begin_phase("decisions");
  ExperimentResult own = runner_.run({{.kernels = kernels_of("", true), .priced = true}}).front();
  if (!own.failure.empty()) throw Error("LLVM's own code cannot be measured: {}", own.failure);
  model_.with_llvm = std::move(own.observations);
  std::vector<Observations> by_width = sweep(kLoops, knob::kVectorizeWidth, kWidths);
  note_widths(by_width);
  std::ranges::move(without_gathers(by_width), std::back_inserter(by_width));
  fit(kLoops, by_width, operations);
  const std::vector<Observations> by_threshold =
      sweep(kBlocks, knob::kSlpThreshold, kSlpThresholds);
  fit(kBlocks, by_threshold, operations);

  runner_.begin_phase("thresholds");
  // By turns, so that a short budget gives each list its most promising.
  std::multimap<std::size_t, Proposal> by_rank;
  for (const std::vector<Proposal>& list :
       {threshold_proposals(), cost_proposals(kLoops, model_.fits.at(kLoops), choices_in(by_width)),
        cost_proposals(kBlocks, model_.fits.at(kBlocks), choices_in(by_threshold))}) {
    for (std::size_t rank = 0; rank < list.size(); ++rank) by_rank.emplace(rank, list[rank]);
  }
  std::vector<Proposal> proposals;
  for (auto& [rank, proposal] : by_rank) proposals.push_back(std::move(proposal));
  screen(proposals);

  runner_.begin_phase("validation");
  combine();
  test();
  return std::move(model_);
}

std::vector<std::size_t> Calibration::kernels_of(std::string_view transform, bool with_test) const {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < corpus_.size(); ++index) {
    const Kernel& kernel = corpus_[index];
    if ((transform.empty() || kernel.transform == transform) &&
        (with_test || kernel.role != KernelRole::kTest)) {
      found.push_back(index);
    }
  }
  return found;
}

// A glance, to rank proposals: only the fitting families, and only those that it can change.
std::vector<std::size_t> Calibration::kernels_showing(const Proposal& proposal) const {
  std::vector<std::size_t> kernels = kernels_of(proposal.transform, false);
  if (kernels.empty() || proposal.transform == "unroll") kernels = kernels_of("", false);
  KnobId knob = proposal.plan.begin()->first.knob;
  const bool one_cost = knob->is_cost && std::ranges::all_of(proposal.plan, [&](const auto& entry) {
                          return entry.first.knob == knob;
                        });
  std::erase_if(kernels, [&](std::size_t index) {
    return corpus_[index].role != KernelRole::kFit ||
           (one_cost && !costs_used_.contains({index, knob}));
  });
  return kernels;
}

std::vector<Observations> Calibration::sweep(const char* transform, KnobId knob,
                                             std::span<const int> values) {
  std::vector<Experiment> experiments;
  for (const int value : values) {
    experiments.push_back(
        {model_setting(knob, value), kernels_of(transform, true), /*priced=*/true});
    std::erase_if(experiments.back().kernels, [&](std::size_t index) {
      const Kernel& kernel = corpus_[index];
      // Widths are also tried on the test families, only to judge the model by.
      return kernel.transform == kLoops
                 ? kernel.role == KernelRole::kCheck ||
                       value * kernel.narrowest_bits > runner_.register_bits()
                 : kernel.role != KernelRole::kFit;
    });
  }
  return observe(experiments);
}

// Where gathers are dear, LLVM takes the lanes one by one, so the fit must know that form too.
std::vector<Observations> Calibration::without_gathers(const std::vector<Observations>& by_width) {
  const auto gathers = [](const Price& price) { return price.operation.knob == knob::kCostGather; };
  std::vector<Experiment> experiments;
  for (std::size_t index = 0; index < kWidths.size(); ++index) {
    Experiment experiment{
        model_setting(knob::kVectorizeWidth, kWidths.at(index)), {}, /*priced=*/true};
    experiment.plan.merge(model_setting(knob::kCostGather, knob::kCostGather.max));
    for (const auto& [kernel, seen] : by_width[index]) {
      if (corpus_[kernel].role == KernelRole::kFit && std::ranges::any_of(seen.prices, gathers)) {
        experiment.kernels.push_back(kernel);
      }
    }
    if (!experiment.kernels.empty()) experiments.push_back(std::move(experiment));
  }
  return observe(experiments);
}

std::vector<Observations> Calibration::observe(const std::vector<Experiment>& experiments) {
  std::vector<Observations> forms;
  for (ExperimentResult& result : runner_.run(experiments)) {
    forms.push_back(std::move(result.observations));
  }
  return forms;
}

std::vector<CostSample> Calibration::operation_samples() {
  std::vector<double> scalar_times;
  for (const OperationTime& timed : model_.operations) {
    if (!timed.operation.is_vector()) scalar_times.push_back(timed.time / total_cost(timed.prices));
  }
  if (scalar_times.empty()) throw Error("no scalar operation could be timed");
  model_.unit_time = median(scalar_times);
  std::vector<CostSample> samples;
  for (const OperationTime& timed : model_.operations) {
    if (timed.operation.is_vector())
      samples.push_back({timed.prices, timed.time / model_.unit_time});
  }
  return samples;
}

/// The first of `forms` is scalar.
void Calibration::fit(const char* transform, const std::vector<Observations>& forms,
                      std::vector<CostSample> samples) {
  for (const auto& [kernel, scalar] : forms.front()) {
    const double scalar_cost = total_cost(scalar.prices);
    if (corpus_[kernel].role != KernelRole::kFit || scalar_cost == 0) continue;
    std::vector<std::string> seen = {scalar.code};
    for (const Observations& form : forms) {
      const auto other = form.find(kernel);
      if (other == form.end() || std::ranges::count(seen, other->second.code) > 0) continue;
      seen.push_back(other->second.code);
      for (const Price& price : other->second.prices) {
        if (price.operation.is_vector()) costs_used_.emplace(kernel, price.operation.knob);
      }
      const double gain = steady_mean(other->second.gains) - steady_mean(scalar.gains);
      samples.push_back({other->second.prices, scalar_cost * std::exp(-gain), scalar_cost});
    }
  }
  model_.fits.emplace(transform, CostFit(samples));
}

std::vector<Choice> Calibration::choices_in(const std::vector<Observations>& forms) const {
  std::vector<Choice> choices;
  for (const auto& [kernel, scalar] : forms.front()) {
    if (corpus_[kernel].role != KernelRole::kFit) continue;
    const Observation& own = model_.with_llvm.at(kernel);
    Choice& choice = choices.emplace_back(Choice{.chosen = own.prices});
    for (const Observations& form : forms) {
      const auto other = form.find(kernel);
      if (other == form.end()) continue;
      choice.others.push_back({other->second.prices, steady_mean(other->second.gains)});
    }
  }
  return choices;
}

void Calibration::note_widths(const std::vector<Observations>& by_width) {
  for (const Observations& form : by_width) {
    for (const auto& [kernel, seen] : form) {
      if (seen.width == 0) continue;
      model_.width_gains[kernel].emplace(seen.width, steady_mean(seen.gains));
      model_.width_costs[kernel].emplace(seen.width, total_cost(seen.prices));
    }
  }
  std::erase_if(model_.width_gains, [](const auto& loop) { return loop.second.size() < 2; });
}

void Calibration::screen(const std::vector<Proposal>& proposals) {
  for (const Proposal& proposal : proposals) {
    model_.verdicts.push_back({.proposal = proposal, .reason = "the budget left no time for it"});
  }
  for (std::size_t first = 0; first < proposals.size(); first += kBatch) {
    std::vector<Experiment> batch;
    std::size_t kernels = kReservedBuilds * corpus_.size();
    for (const Proposal& proposal : std::span(proposals).subspan(first)) {
      if (batch.size() == kBatch) break;
      kernels +=
          batch.emplace_back(Experiment{proposal.plan, kernels_showing(proposal)}).kernels.size();
    }
    if (first > 0 && !runner_.affords(kernels)) return;
    std::size_t index = first;
    for (const ExperimentResult& result : runner_.run(batch)) {
      Verdict& verdict = model_.verdicts[index++];
      verdict.effect =
          effect_of(model_.with_llvm, result.observations, corpus_, {KernelRole::kFit});
      if (!result.failure.empty()) {
        verdict.reason = result.failure;
      } else if (!verdict.effect.helps()) {
        verdict.reason = verdict.effect.changed == 0 ? "it changes no code" : "it gains nothing";
      } else if (!verdict.proposal.unfit_to_serve.empty()) {
        verdict.reason = "left to tune: " + verdict.proposal.unfit_to_serve;
      } else {
        // What slows some data goes last, since an earlier change may have removed the cause.
        promising_.emplace(std::pair(!verdict.effect.slowed_data(), verdict.effect.worth),
                           index - 1);
      }
    }
  }
}

void Calibration::combine() {
  Observations present = model_.with_llvm;
  for (const auto& [rank, index] : promising_) {
    if (!runner_.affords(2 * corpus_.size())) return;
    Verdict& verdict = model_.verdicts[index];
    const Plan plan = with_change(model_.plan, verdict.proposal.plan);
    ExperimentResult result = runner_.run({{plan, kernels_of("", false)}}).front();
    const auto effect = [&](std::initializer_list<KernelRole> roles) {
      return effect_of(present, result.observations, corpus_, roles);
    };
    verdict.effect = effect({KernelRole::kFit, KernelRole::kCheck});
    if (!result.failure.empty()) {
      verdict.reason = result.failure;
    } else if (!effect({KernelRole::kFit}).helps()) {
      verdict.reason = "it adds nothing to those kept before it";
    } else if (!effect({KernelRole::kCheck}).helps()) {
      verdict.reason = "it does not help the held-out kernels";
    } else if (const std::optional<std::size_t> data = verdict.effect.slowed_data()) {
      verdict.reason = fmt::format("left to tune: it slows {}", kDataSets.at(*data));
    } else {
      verdict.kept = true;
      verdict.reason = "kept";
      model_.plan = plan;
      present = std::move(result.observations);
    }
  }
}

void Calibration::test() {
  model_.with_model = model_.with_llvm;
  model_.llvm_errors = model_.model_errors = width_errors(model_.with_llvm);
  model_.verdict = "no change to LLVM's model helped the held-out kernels";
  if (model_.plan.empty()) return;
  ExperimentResult result = runner_.run({{model_.plan, kernels_of("", true)}}).front();
  model_.verdict = result.failure;
  if (!result.failure.empty()) return;
  model_.with_model = std::move(result.observations);
  model_.model_errors = width_errors(model_.with_model);

  std::vector<double> gains;
  for (const auto& [kernel, seen] : model_.with_model) {
    if (corpus_[kernel].role == KernelRole::kTest) gains.push_back(mean(seen.gains));
  }
  model_.gain = plain_estimate(gains);
  model_.beats_llvm = model_.gain.interval(kModelConfidence).low > 0;
  model_.verdict = fmt::format("it {} LLVM's on {} kernels that played no part in making it",
                               model_.beats_llvm ? "beat" : "did not beat", gains.size());
}

WidthErrors Calibration::width_errors(const Observations& chosen) const {
  WidthErrors errors;
  for (const auto& [kernel, gains] : model_.width_gains) {
    if (corpus_[kernel].role != KernelRole::kTest) continue;
    const Observation& seen = chosen.at(kernel);
    const auto own = gains.find(seen.width);
    const double best = std::ranges::max(gains | std::views::values);
    const double slowdown = std::exp(
        std::max(0.0, best - (own == gains.end() ? steady_mean(seen.gains) : own->second)));
    ++errors.loops;
    errors.wrong += slowdown > kWrongWidth ? 1 : 0;
    errors.time_lost += (slowdown - 1 - errors.time_lost) / errors.loops;
  }
  return errors;
}

}  // namespace

CalibratedModel calibrate(const std::vector<Kernel>& corpus, ExperimentRunner& runner) {
  return Calibration(corpus, runner).run();
}

}  // namespace truecost
