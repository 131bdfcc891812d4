#include "client/cli/report/mispredictions.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"
#include "models/plan/knobs.h"

namespace truecost {
namespace {

// The best of many noisy settings gains less than this by luck.
constexpr double kLeastSpeedup = 1.05;
constexpr std::size_t kMispredictionsInText = 10;

bool prices_iterations(const std::string& transform) {
  return transform == "loop-vectorize" || transform == "early-exit" ||
         transform == "fortran-reductions";
}

double time_lost(double share, double speedup) { return share * (1 - (1 / speedup)); }

void add_of_tuning(const TuneResult& result, std::vector<Misprediction>& all) {
  if (!result.accepted || (result.model && result.model->switched_off)) return;
  for (const HotFunction& function : result.functions) {
    // With the whole plan, even a small gain is confirmed.
    const bool has_whole_plan =
        function.settings.size() == result.plan.size() &&
        std::ranges::count(function.settings, function.symbol, &Override::function) ==
            std::ssize(function.settings);
    if (function.settings.empty() || function.speedup <= (has_whole_plan ? 1 : kLeastSpeedup))
      continue;
    Misprediction& added = all.emplace_back(
        Misprediction{.function = function.name,
                      .symbol = function.symbol,
                      .unit = function.unit,
                      .llvm = decisions_text(function, /*ours=*/false),
                      .better = decisions_text(function, /*ours=*/true),
                      .plan = settings_of(function),
                      .measured = function.speedup,
                      .time_lost = time_lost(function.share, function.speedup),
                      .interval = speedup_with(function.speedup, function.speedup_error)});
    const std::vector<DecisionPair> changed = changed_decisions(function);
    if (!changed.empty() && prices_iterations(changed[0].transform) && changed[0].llvm_cost > 0 &&
        changed[0].our_cost > 0) {
      added.predicted = *changed[0].llvm_cost / *changed[0].our_cost;
    }
  }
  if (!all.empty()) return;
  all.push_back({.function = "(whole program)",
                 .better = settings_text(result.plan),
                 .plan = result.plan,
                 .measured = result.speedup.value,
                 .time_lost = time_lost(1, result.speedup.value),
                 .interval = result.speedup});
}

void add_of_sweep(const SweepResult& result, std::vector<Misprediction>& all) {
  const auto& points = result.points;
  for (auto own = points.begin(); own != points.end();) {
    const auto end = std::find_if(own + 1, points.end(),
                                  [](const auto& point) { return point.setting.empty(); });
    const auto best =
        std::ranges::max_element(own, end, {}, [](const auto& point) { return point.speedup.low; });
    const double speedup = best->speedup.value;
    if (best->speedup.low > 1 && speedup >= kLeastSpeedup) {
      all.push_back(
          {.function = own->function,
           .symbol = own->symbol,
           .unit = own->unit,
           .llvm = sweep_decision(result.transform, own->decision),
           .better = fmt::format("{} ({})", sweep_decision(result.transform, best->decision),
                                 best->setting),
           .plan = best->plan,
           .predicted = predicted_speedup(result.transform, *own, *best),
           .measured = speedup,
           .time_lost = time_lost(own->share, speedup),
           .interval = best->speedup});
    }
    own = end;
  }
}

void add_of_model(const Model& model, std::vector<Misprediction>& all) {
  for (const KernelOutcome& kernel : model.kernels) {
    const auto& widths = kernel.speedup_by_width;
    const auto best = std::max_element(
        widths.begin(), widths.end(),
        [](const auto& one, const auto& other) { return one.second < other.second; });
    if (best == widths.end() || best->first == kernel.llvm_width || best->second < kLeastSpeedup)
      continue;
    const KnobId knob =
        kernel.transform == "early-exit" ? knob::kEarlyExitWidth : knob::kVectorizeWidth;
    const std::string& symbol = kernel.symbol.empty() ? kernel.name : kernel.symbol;
    Misprediction& added = all.emplace_back(
        Misprediction{.function = kernel.name,
                      .symbol = symbol,
                      .unit = kernel.unit.empty() ? model.march : kernel.unit,
                      .llvm = in_plain_words(kernel.transform, kernel.llvm_decision),
                      .better = fmt::format("width {}", best->first),
                      .plan = {{{.function = symbol, .site = kernel.site, .knob = knob},
                                static_cast<int>(best->first)}},
                      .measured = best->second,
                      .time_lost = time_lost(1, best->second)});
    if (kernel.predicted_by_width.contains(best->first))
      added.predicted = kernel.predicted_by_width.at(best->first);
  }
}

}  // namespace

std::optional<double> predicted_speedup(const std::string& transform, const SweepPoint& own,
                                        const SweepPoint& point) {
  if (!prices_iterations(transform) || own.predicted_cost <= 0 || point.predicted_cost <= 0)
    return std::nullopt;
  return *own.predicted_cost / *point.predicted_cost;
}

std::vector<Misprediction> mispredictions_of(const Job& job) {
  std::vector<Misprediction> all;
  if (job.tune) add_of_tuning(*job.tune, all);
  if (job.sweep) add_of_sweep(*job.sweep, all);
  if (job.calibrate) {
    for (const Model& model : job.calibrate->models) add_of_model(model, all);
  }
  std::ranges::sort(all, std::greater(), &Misprediction::time_lost);
  return all;
}

void add_mispredictions(const Job& job, Document& document) {
  Table table{.kinds = ">$<<<>>",
              .titles = {"Time lost", "Function", job.calibrate ? "Built for" : "File",
                         "LLVM chose", "Faster", "Predicted", "Measured"},
              .rows_in_text = kMispredictionsInText};
  for (const Misprediction& each : mispredictions_of(job)) {
    table.rows.push_back({percent_cell(each.time_lost), each.function, each.unit, each.llvm,
                          each.better, each.predicted ? ratio_cell(*each.predicted) : "-",
                          each.interval ? ratio_cell(*each.interval) : ratio_cell(each.measured)});
  }
  if (table.rows.empty()) return;
  document.emplace_back(Heading{"Worst mispredictions"});
  document.emplace_back(std::move(table));
  document.emplace_back(Paragraph{
      fmt::format("`truecost reproduce FUNCTION --job {}` writes one as a reproducer.", job.id),
      Tone::kQuiet});
}

}  // namespace truecost
