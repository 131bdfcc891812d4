// A tuning in a report.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/report/mispredictions.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/rejections.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"

namespace truecost {
namespace {

constexpr std::size_t kBriefRows = 5;
constexpr std::size_t kRowsInText = 15;

Figures figures(const Job& job) {
  const TuneResult& result = *job.tune;
  const Speedup& speedup = result.speedup;
  Figures made{{{"none", "no gain was confirmed"}}};
  if (result.accepted) {
    made.all[0] = {{fmt::format("{:.2f}x", speedup.value), {}, Tone::kGood},
                   fmt::format("confirmed: {:.2f} to {:.2f}, at 99%", speedup.low, speedup.high)};
  }
  if (result.baseline_cost > 0) {
    const auto text = [&](double cost) { return cost_text(cost, result.metric, job.workload); };
    made.all.push_back(result.accepted ? Figure{text(result.baseline_cost / speedup.value),
                                                "after, from " + text(result.baseline_cost)}
                                       : Figure{text(result.baseline_cost), "untuned"});
  }
  if (result.noise > 0)
    made.all.push_back({format_percent(result.noise), "between runs, by chance"});
  made.all.push_back(
      {std::to_string(result.trials), "trials in " + format_duration(result.seconds)});
  return made;
}

Charts charts(const TuneResult& result) {
  Chart::Series best{"best plan", {{0, 1}}};
  for (const Step& step : result.steps) {
    best.points.push_back(
        {static_cast<double>(step.trials), step.speedup, "after " + format_duration(step.seconds)});
  }
  best.points.push_back({static_cast<double>(result.trials), best.points.back().y});
  Charts made{{{"steps", "Gain against trials, in the search", "trials", "speed-up", {best}}}};
  Chart::Series pairs{"pair"};
  for (const double speedup : result.pair_speedups)
    pairs.points.push_back({static_cast<double>(pairs.points.size() + 1), speedup});
  if (!pairs.points.empty())
    made.all.push_back(
        {"dots", "Confirmation, on fresh runs", "pair of runs", "speed-up", {pairs}});
  return made;
}

Cell size_cell(const HotFunction& function) {
  if (!function.changed) return {"-", {}, Tone::kQuiet};
  const int growth =
      static_cast<int>(function.bytes_after) - static_cast<int>(function.bytes_before);
  return {fmt::format("{:+} B", growth), growth};
}

Table function_table(const TuneResult& result, Detail detail) {
  Table table{.kinds = "$$>",
              .titles = {"Function", "Place", "Time"},
              .rows_in_text = detail == Detail::kBrief ? kBriefRows : kRowsInText};
  if (result.accepted) {
    table.kinds += ">>";
    table.titles.insert(table.titles.end(), {"Gain in the search", "Code"});
  }
  for (const HotFunction& function : result.functions) {
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{
        function.name,
        place_text(function.file.empty() ? function.unit : function.file, function.line),
        percent_cell(function.share)});
    if (!result.accepted) continue;
    const bool timed = function.speedup > 0 && function.speedup != 1;
    row.push_back(timed ? ratio_cell(speedup_with(function.speedup, function.speedup_error))
                        : Cell("-", {}, Tone::kQuiet));
    row.push_back(size_cell(function));
  }
  return table;
}

/// Where the gain came from.
void add_stages(const Job& job, Document& document) {
  const TuneResult& result = *job.tune;
  if (!result.profile || !result.profile->obstacle.empty()) return;
  const ProfileOutcome& profile = *result.profile;
  Table table{.kinds = "<>><", .titles = {"Build", "A run", "Gain", ""}};
  const auto add = [&](const char* build, const Speedup& speedup, const std::string& remark) {
    Cell gain = ratio_cell(speedup);
    if (remark != "confirmed" && gain.tone == Tone::kGood) gain.tone = Tone::kPlain;
    table.rows.push_back(
        {build, cost_text(result.baseline_cost / speedup.value, result.metric, job.workload), gain,
         Cell(remark, {}, Tone::kQuiet)});
  };
  const bool searched =
      !without_counts(result.plan).empty() && profile.alone.value != result.speedup.value;
  const bool confirmed_alone = result.accepted && profile.used && !searched;
  add("bare", {1, 1, 1}, "");
  add("with the profile", profile.alone,
      confirmed_alone ? "confirmed"
      : profile.used  ? "a first look"
                      : "a first look; not used");
  if (result.accepted && !confirmed_alone) add("with the search", result.speedup, "confirmed");
  document.emplace_back(Heading{"The profile"});
  document.emplace_back(std::move(table));

  std::string text = "The profile has counts for " + format_count(profile.functions, "function");
  if (profile.withheld > 0)
    text +=
        fmt::format("; {} more go without, to keep their results bit for bit", profile.withheld);
  if (profile.is_baseline) text += ". A function's gain is on top of it";
  document.emplace_back(Paragraph{text + '.', Tone::kQuiet});
}

void add_steps(const TuneResult& result, Document& document) {
  if (result.steps.empty()) return;
  Table table{.kinds = ">>>", .titles = {"Trials", "Time", "Best so far, unconfirmed"}};
  for (const Step& step : result.steps) {
    table.rows.push_back(
        {std::to_string(step.trials), format_duration(step.seconds), ratio_cell(step.speedup)});
  }
  document.emplace_back(Heading{"Gain against trials"});
  document.emplace_back(std::move(table));
}

void add_rejections(const Rejections& rejections, Document& document) {
  if (rejections.listed.empty() && rejections.same_code == 0) return;
  Table table{.kinds = "$$><",
              .titles = {"Function", "Setting", "Gain in screening", "Why it was not kept"},
              .rows_in_text = kRowsInText};
  for (const Rejection& each : rejections.listed) {
    table.rows.push_back(
        {each.function, without_sites(each.setting), rejected_gain(each), each.reason});
  }
  document.emplace_back(Heading{"Rejected candidates"});
  document.emplace_back(std::move(table));
  if (rejections.same_code == 0) return;
  document.emplace_back(Paragraph{
      format_count(rejections.same_code, "other setting") + " gave no new code, and needed no run.",
      Tone::kQuiet});
}

}  // namespace

void add_tuning(const StoreReader* store, const Job& job, Detail detail, Document& document) {
  const TuneResult& result = *job.tune;
  document.emplace_back(figures(job));
  add_gain(job, document);
  if (detail == Detail::kBrief && result.accepted) return;
  document.emplace_back(charts(result));
  if (!result.functions.empty()) document.emplace_back(Heading{"Hot functions"});
  document.emplace_back(function_table(result, detail));
  if (detail == Detail::kBrief) return;
  add_stages(job, document);
  if (result.accepted && detail == Detail::kPage) {
    document.emplace_back(Heading{"Each change in detail"});
    for (const HotFunction& function : result.functions) {
      if (!function.changed) continue;
      document.emplace_back(Fold{function.name});
      add_explanation(*store, job, function, document);
    }
  }
  if (!result.plan.empty()) {
    document.emplace_back(Heading{"Plan"});
    document.emplace_back(Verbatim{plan_lines(result.plan)});
  }
  if (detail == Detail::kFull) add_steps(result, document);
  add_mispredictions(job, document);
  add_rejections(rejections_of(*store, job), document);
}

}  // namespace truecost
