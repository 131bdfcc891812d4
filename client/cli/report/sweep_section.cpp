// A sweep in a report.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "client/cli/report/mispredictions.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"

namespace truecost {
namespace {

constexpr std::size_t kMostCurves = 6;
constexpr std::size_t kMostCharts = 9;

/// One function's points, LLVM's own first.
using Points = std::vector<const SweepPoint*>;

std::vector<Points> by_function(const SweepResult& result) {
  std::vector<Points> all;
  for (const SweepPoint& point : result.points) {
    if (all.empty() || point.setting.empty()) all.emplace_back();
    all.back().push_back(&point);
  }
  return all;
}

Table point_table(const Points& points, const SweepResult& result) {
  const std::string& metric = result.metric;
  const double scale = metric == "cycles" ? 1e-6 : 1e3;
  Table table{
      .kinds = "$<>>><",
      .titles = {"Setting", "Fired", "LLVM's cost",
                 metric == "cycles" ? "Million cycles" : "Milliseconds", "Speed-up", "Decision"}};
  for (const SweepPoint* point : points) {
    const bool is_own = point->setting.empty();
    Cell speedup(is_own ? "" : "same code", 1, Tone::kQuiet);
    if (point->changed) speedup = ratio_cell(point->speedup);
    table.rows.push_back(
        {is_own ? "(LLVM's own)" : point->setting,
         point->fired ? "yes" : "no",
         point->predicted_cost
             ? Cell(fmt::format("{:.4g}", *point->predicted_cost), point->predicted_cost)
             : "-",
         {fmt::format("{:.2f} ({:.2f} to {:.2f})", point->cost * scale, point->cost_low * scale,
                      point->cost_high * scale),
          point->cost},
         speedup,
         sweep_decision(result.transform, point->decision)});
  }
  return table;
}

/// One for each knob, those that move the time most first.
Charts threshold_curves(const std::vector<Points>& functions) {
  std::map<std::string, std::pair<double, Chart>> by_knob;
  for (const Points& points : functions) {
    std::map<std::string, Points> own;
    for (const SweepPoint* point : std::span(points).subspan(1))
      own[point->setting.substr(0, point->setting.rfind('='))].push_back(point);
    for (const auto& [knob, settings] : own) {
      if (std::ranges::none_of(settings, &SweepPoint::changed)) continue;
      auto& [effect, chart] =
          by_knob.try_emplace(knob, 0, Chart{"curves", knob, "value", "speed-up"}).first->second;
      if (chart.series.size() == kMostCurves) continue;
      Chart::Series& curve = chart.series.emplace_back(points.front()->function);
      for (const SweepPoint* point : settings) {
        const std::string value = point->setting.substr(point->setting.rfind('=') + 1);
        curve.points.push_back({std::strtod(value.c_str(), nullptr), point->speedup.value, value});
        effect += std::abs(point->speedup.value - 1);
      }
    }
  }
  std::multimap<double, Chart, std::greater<>> ranked;
  for (auto& [knob, entry] : by_knob) ranked.insert(std::move(entry));
  Charts charts;
  for (auto& [effect, chart] : ranked) {
    if (charts.all.size() < kMostCharts) charts.all.push_back(std::move(chart));
  }
  return charts;
}

Chart predictions(const SweepResult& result, const std::vector<Points>& functions) {
  // SLP's costs are savings over scalar code whose own cost it does not tell.
  const bool by_saving = result.transform == "slp";
  const auto cost = [](const SweepPoint& point) {
    return point.fired ? point.predicted_cost.value_or(0) : 0;
  };
  Chart::Series all{"setting"};
  for (const Points& points : functions) {
    for (const SweepPoint* point : points) {
      const std::optional<double> predicted =
          by_saving ? cost(*points[0]) - cost(*point)
                    : predicted_speedup(result.transform, *points[0], *point);
      if (point->changed && predicted)
        all.points.push_back(
            {*predicted, point->speedup.value, point->function + ' ' + point->setting});
    }
  }
  if (all.points.empty()) return {};
  return {by_saving ? "dots" : "ratios",
          "Predicted against measured gain",
          by_saving ? "saving in LLVM's units" : "predicted by LLVM",
          "measured",
          {all}};
}

}  // namespace

void add_sweep(const Job& job, Detail detail, Document& document) {
  const SweepResult& result = *job.sweep;
  const std::vector<Points> functions = by_function(result);
  document.emplace_back(Paragraph{fmt::format(
      "Sweep of {} by {}, in {}.{}", result.transform, result.metric,
      format_duration(result.seconds),
      functions.empty() ? " No hot function gave this transform a decision to make." : "")});
  if (detail == Detail::kPage && !functions.empty()) {
    document.emplace_back(Heading{"Speed-up over LLVM's own decision, by threshold"});
    Charts charts = threshold_curves(functions);
    charts.all.insert(charts.all.begin(), predictions(result, functions));
    document.emplace_back(std::move(charts));
  }
  if (detail != Detail::kBrief) add_mispredictions(job, document);
  if (detail == Detail::kPage) document.emplace_back(Heading{"All settings"});
  for (const Points& points : functions) {
    document.emplace_back(Fold{points.front()->function});
    document.emplace_back(point_table(points, result));
  }
}

}  // namespace truecost
