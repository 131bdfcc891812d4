// `truecost reproduce`: finds the misprediction or finding that is meant.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <ranges>

#include "client/cli/function_names.h"
#include "client/cli/report/mispredictions.h"
#include "client/cli/report/wording.h"
#include "client/cli/report_commands.h"
#include "client/cli/reproducer.h"
#include "support/error.h"

namespace truecost {
namespace {

Table timings(const Job& job, const Misprediction& wrong) {
  Table table{.kinds = "<<",
              .rows = {{"LLVM chose", wrong.llvm},
                       {"faster", wrong.better},
                       {"measured", ratio_cell(wrong.measured)}}};
  if (wrong.predicted) table.rows.push_back({"LLVM predicts", ratio_cell(*wrong.predicted)});
  if (job.tune) {
    const TuneResult& tune = *job.tune;
    table.rows.push_back(
        {"whole program", fmt::format("{} by {}, from {} a run", with_interval(tune.speedup),
                                      tune.metric, cost_text(tune.baseline_cost, tune.metric))});
    table.rows.push_back(
        {"pairs of runs", fmt::format("{:.3f}", fmt::join(tune.pair_speedups, " "))});
  }
  if (!job.sweep) return table;
  for (const SweepPoint& point : job.sweep->points) {
    if (point.symbol != wrong.symbol || point.unit != wrong.unit ||
        !(point.setting.empty() || point.changed))
      continue;
    const auto text = [&](double cost) { return cost_text(cost, job.sweep->metric); };
    table.rows.push_back({point.setting.empty() ? "LLVM's own" : point.setting,
                          fmt::format("{} ({} to {}) by {}", text(point.cost), text(point.cost_low),
                                      text(point.cost_high), job.sweep->metric)});
  }
  return table;
}

std::optional<Reproducer> of_misprediction(const Job& job, const std::string& typed) {
  std::vector<Misprediction> all = mispredictions_of(job);
  if (!typed.empty()) {
    std::set<FunctionMention> known;
    for (const Misprediction& each : all) known.insert({each.function, each.symbol, each.unit});
    const std::optional<FunctionMention> chosen = choose_function(typed, known);
    std::erase_if(all, [&](const Misprediction& each) {
      return chosen != FunctionMention{each.function, each.symbol, each.unit};
    });
  }
  if (all.empty()) return std::nullopt;
  const Misprediction& wrong = all.front();
  return Reproducer{
      {Heading{"LLVM's cost model chooses slower code for " + wrong.function}, timings(job, wrong)},
      wrong.plan,
      wrong.symbol,
      wrong.unit};
}

std::optional<Reproducer> of_finding(const Job& job, int number) {
  const std::vector<Finding> findings = findings_of(job);
  if (number > std::ssize(findings)) return std::nullopt;
  const Finding& finding = findings[number - 1];
  Reproducer made{{Heading{"With other cost settings, a candidate ended as: " + finding.outcome},
                   Verbatim{{finding.detail}}},
                  finding.plan};
  if (job.tune)
    made.story.emplace_back(
        Paragraph{fmt::format("Without them, a run has a {} of {}.", job.tune->metric,
                              cost_text(job.tune->baseline_cost, job.tune->metric))});
  return made;
}

}  // namespace

int write_reproducer(const Selection& selection, const ReproduceOptions& options) {
  const StoreReader store(selection.file());
  const std::vector<std::int64_t> ids = selection.jobs(store);
  for (const std::int64_t id : std::views::reverse(ids)) {
    const Job job = store.job(id);
    const auto found = options.finding > 0 ? of_finding(job, options.finding)
                                           : of_misprediction(job, options.function);
    if (!found) continue;
    found->write(store, job, options.folder);
    std::cout << to_text({Paragraph{fmt::format(
        "{}, in job {}. See {}, and run {}.", std::get<Heading>(found->story.front()).text, job.id,
        (options.folder / "README.txt").string(), (options.folder / "run.sh").string())}});
    return 0;
  }
  if (options.finding > 0)
    throw Error("there is no finding {}; `truecost report` numbers them", options.finding);
  throw Error("there is no misprediction{}; `truecost report` lists them",
              options.function.empty() ? "" : " of '" + options.function + "'");
}

}  // namespace truecost
