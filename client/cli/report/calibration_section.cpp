// A calibration in a report.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "client/cli/report/mispredictions.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"

namespace truecost {
namespace {

constexpr std::size_t kCostsInText = 12;

std::string verdict_text(const Model& model) {
  std::string text =
      fmt::format("{}, since {}.",
                  model.accepted ? "The model is served" : "No new model is served", model.verdict);
  const HeldOut& test = model.held_out;
  if (test.kernels > 0 && (test.low != 1 || test.high != 1)) {
    text += fmt::format("\nOn {} held out: {:.3f}x ({:.3f} to {:.3f}).",
                        format_count(test.kernels, "task"), test.speedup, test.low, test.high);
  }
  if (test.llvm.loops == 0) return text;
  return text + fmt::format(
                    "\nOf {} with a choice of width, LLVM gets {} wrong and loses {} of the time; "
                    "the model gets {} wrong and loses {}.",
                    format_count(test.llvm.loops, "held-out loop"), test.llvm.wrong,
                    format_percent(test.llvm.time_lost), test.model.wrong,
                    format_percent(test.model.time_lost));
}

Table proposal_table(const Model& model) {
  Table table{.kinds = "<>><", .titles = {"Change", "Tasks", "Speed-ups", "Verdict"}};
  for (const ProposalOutcome& proposal : model.proposals) {
    Cell speedups;
    if (proposal.changed > 0 && !proposal.speedups.empty()) {
      const auto [worst, best] = std::ranges::minmax(proposal.speedups);
      speedups = {fmt::format("{:.2f}x to {:.2f}x", worst, best), worst};
    }
    table.rows.push_back({proposal.name,
                          {std::to_string(proposal.changed), proposal.changed},
                          speedups,
                          {proposal.verdict.substr(0, proposal.verdict.find('\n')),
                           {},
                           proposal.kept ? Tone::kGood : Tone::kPlain}});
  }
  return table;
}

/// The most promising first.
Table belief_table(std::vector<Belief> beliefs) {
  Table table{.kinds = "$<>><",
              .titles = {"Setting", "On code with", "Expected", "Measured in", "Confident"},
              .rows_in_text = kCostsInText};
  std::ranges::sort(beliefs, std::greater(), [](const Belief& belief) {
    return std::tuple(belief.confident, belief.promise, belief.speedup);
  });
  for (const Belief& belief : beliefs) {
    const auto& [knob, match, value] = belief.setting;
    table.rows.push_back({describe_setting({.knob = knob, .match = match}, value),
                          belief.when.empty() ? "anything" : in_words(belief.when),
                          ratio_cell(belief.speedup),
                          {format_count(belief.programs, "program"), belief.programs},
                          belief.confident ? Cell("yes", {}, Tone::kGood) : "no"});
  }
  return table;
}

std::string operation_text(const OperationCost& cost) {
  return fmt::format("{} {}{}{}", cost.operation.op, cost.operation.type,
                     cost.form.empty() ? "" : ", ", cost.form);
}

/// Those that LLVM has most wrong first.
Table cost_table(const Model& model) {
  const auto number = [](double value) { return Cell(fmt::format("{:.3g}", value), value); };
  std::multimap<double, std::vector<Cell>, std::greater<>> ranked;
  for (const OperationCost& cost : model.costs) {
    std::string served;
    for (const FittedCost& fitted : cost.transforms) {
      if (fitted.served_percent == 100) continue;
      served += fmt::format("{}{} {:.3g}", served.empty() ? "" : ", ", fitted.transform,
                            cost.llvm_cost * fitted.served_percent / 100);
    }
    for (const auto& [rule, percent] : model.plan) {
      if (rule.knob != cost.operation.knob || !cost.transforms.empty() ||
          !cost.operation.is_vector())
        continue;
      served += fmt::format("{}{} {:.3g} by rule", served.empty() ? "" : ", ", rule.match.transform,
                            cost.llvm_cost * percent / 100);
    }
    const bool timed = cost.measured_cost > 0 && cost.llvm_cost > 0;
    const double ratio = timed ? *cost.measured_cost / cost.llvm_cost : 1;
    ranked.emplace(
        std::abs(std::log(ratio)),
        std::vector<Cell>{std::string(cost.operation.knob->name), operation_text(cost),
                          number(cost.llvm_cost), timed ? number(*cost.measured_cost) : "-",
                          timed ? number(ratio) : "-",
                          served.empty() ? Cell("LLVM's", {}, Tone::kQuiet) : served});
  }
  Table table{.kinds = "$$>>><",
              .titles = {"Knob", "Operation", "LLVM's cost", "Measured", "Ratio", "Served"},
              .rows_in_text = kCostsInText};
  for (auto& [error, row] : ranked) table.rows.push_back(std::move(row));
  return table;
}

Charts model_charts(const Model& model) {
  Chart::Series widths{"kernel"};
  for (const KernelOutcome& kernel : model.kernels) {
    for (const auto& [width, predicted] : kernel.predicted_by_width) {
      if (width == kernel.llvm_width || !kernel.speedup_by_width.contains(width)) continue;
      widths.points.push_back({predicted, kernel.speedup_by_width.at(width),
                               fmt::format("{} at width {}", kernel.name, width)});
    }
  }
  Chart::Series costs{"operation"};
  for (const OperationCost& cost : model.costs) {
    if (cost.measured_cost > 0 && cost.llvm_cost > 0)
      costs.points.push_back({cost.llvm_cost, *cost.measured_cost, operation_text(cost)});
  }
  return {{{"ratios",
            "Predicted against measured gain, of other vector widths",
            "predicted by LLVM",
            "measured",
            {widths}},
           {"ratios",
            "LLVM's cost against the measured one, of single operations",
            "LLVM's cost",
            "measured",
            {costs}}}};
}

}  // namespace

Table rule_table(const Plan& rules) {
  Table table{.kinds = "$<", .titles = {"Rule", "What it does"}, .rows_in_text = kCostsInText};
  for (const auto& [rule, value] : rules) {
    table.rows.push_back({describe_setting({.knob = rule.knob, .match = rule.match}, value),
                          rule_in_words(rule, value)});
  }
  return table;
}

void add_calibration(const Job& job, Detail detail, Document& document) {
  const CalibrateResult& result = *job.calibrate;
  document.emplace_back(Paragraph{fmt::format(
      "Calibrated in {}, from {}{}.", format_duration(result.seconds),
      format_count(result.experiments, "measurement"),
      result.resumed_experiments == 0
          ? ""
          : fmt::format(", of which earlier jobs made {}", result.resumed_experiments))});
  for (const Model& model : result.models) {
    document.emplace_back(Heading{fmt::format("{} with LLVM {}", model.march, model.llvm_version)});
    document.emplace_back(Paragraph{verdict_text(model)});
    if (model.accepted) document.emplace_back(rule_table(model.plan));
    if (detail == Detail::kBrief) continue;
    document.emplace_back(model_charts(model));
    document.emplace_back(Fold{"Calibrated costs beside LLVM's", /*open=*/true});
    document.emplace_back(cost_table(model));
    if (model.proposals.empty()) continue;
    document.emplace_back(Fold{"Changes that were considered"});
    document.emplace_back(proposal_table(model));
  }
  if (detail != Detail::kBrief) {
    // All models of one job have the same.
    if (!result.models.empty() && !result.models.front().beliefs.empty()) {
      document.emplace_back(Heading{"What it expects of each setting"});
      document.emplace_back(belief_table(result.models.front().beliefs));
    }
    add_mispredictions(job, document);
  } else if (std::ranges::any_of(result.models, &Model::accepted)) {
    document.emplace_back(
        Paragraph{"Every matching compile through truecost-cc now gets its model; rebuild to apply "
                  "it. A model can still slow a given program: `truecost tune` finds out, and "
                  "TRUECOST_MODEL=off or `model = false` in truecost.toml keeps it out."});
  } else {
    document.emplace_back(Paragraph{
        "What was measured still tells `truecost tune` what to try first, and the next calibration "
        "builds on it."});
  }
}

}  // namespace truecost
