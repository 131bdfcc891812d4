// `truecost compare`.

#include <fmt/format.h>

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "client/cli/report/quantities.h"
#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"
#include "client/cli/report_commands.h"
#include "support/error.h"

namespace truecost {
namespace {

/// What one job gained on a workload, or one calibration on an instruction set.
struct JobGain {
  Job job;
  std::string metric;
  Speedup gain;
  /// Of a run as it is served; 0 for a model.
  double cost = 0;
};
/// By workload, the latest.
using Side = std::map<std::string, JobGain>;

Speedup gain_of(bool accepted, double value, double low, double high) {
  return accepted ? Speedup{value, low, high} : Speedup{1, 1, 1};
}

void add_results(const Job& job, Side& side) {
  if (job.calibrate) {
    for (const Model& model : job.calibrate->models) {
      const HeldOut& test = model.held_out;
      side["model for " + model.march] = {
          job, model.metric, gain_of(model.accepted, test.speedup, test.low, test.high)};
    }
  }
  if (!job.tune) return;
  std::string workload = std::filesystem::path(job.directory).filename().string() + ':';
  for (const RunCommand& run : job.workload.runs) workload += ' ' + run.command;
  const Speedup& found = job.tune->speedup;
  const Speedup gain = gain_of(job.tune->accepted, found.value, found.low, found.high);
  side[workload] = {job, job.tune->metric, gain, job.tune->baseline_cost / gain.value};
}

bool is_job(const std::string& name) {
  return name.find_first_not_of("0123456789") == std::string::npos;
}

Side side_named(const StoreReader& store, const JobFilter& filter, const std::string& name) {
  JobFilter narrowed = filter;
  if (is_job(name)) {
    narrowed = {
        .job = store.job(static_cast<std::int64_t>(parse_count("a job", name, 1, INT64_MAX))).id};
  } else if (store.job_ids({.target = name}).empty()) {
    narrowed.compiler = name;
  } else {
    narrowed.target = name;
  }
  Side side;
  for (const std::int64_t id : store.job_ids(narrowed)) add_results(store.job(id), side);
  if (side.empty())
    throw Error("'{}' is not the job, target or compiler of any finished tuning or calibration",
                name);
  return side;
}

bool is_loss(const JobGain& old, const JobGain& now, const CompareOptions& options) {
  if (old.metric != now.metric) {
    throw Error("job {} measured {} and job {} measured {}, which cannot be compared", old.job.id,
                old.metric, now.job.id, now.metric);
  }
  if (!options.by_time || !old.job.tune)
    return now.gain.high < old.gain.low * (1 - options.max_loss);
  if (old.cost == 0 || now.cost == 0)
    throw Error("job {} has no time of a run; tune again", (old.cost == 0 ? old : now).job.id);
  const double noise = 2 * std::max(old.job.tune->noise, now.job.tune->noise);
  return now.cost > old.cost * (1 + options.max_loss + noise);
}

Table function_table(const JobGain& old, const JobGain& now) {
  std::map<std::string, std::array<const HotFunction*, 2>> by_name;
  for (int side = 0; const JobGain* result : {&old, &now}) {
    if (result->job.tune) {
      for (const HotFunction& function : result->job.tune->functions)
        by_name[function.name].at(side) = &function;
    }
    ++side;
  }
  Table table{.kinds = "$<><>", .titles = {"Function", "Old change", "Gain", "New change", "Gain"}};
  for (const auto& [name, sides] : by_name) {
    if (std::ranges::none_of(sides,
                             [](const auto* side) { return side != nullptr && side->changed; }))
      continue;
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{name});
    for (const HotFunction* side : sides) {
      row.emplace_back(side == nullptr ? "not hot" : decisions_text(*side, /*ours=*/true));
      row.push_back(side == nullptr || side->speedup == 1
                        ? "-"
                        : ratio_cell(speedup_with(side->speedup, side->speedup_error)));
    }
  }
  return table;
}

std::vector<Cell> row_of(const char* side, const JobGain& result) {
  return {side,
          std::to_string(result.job.id),
          result.job.target,
          compiler_of(result.job),
          with_interval(result.gain),
          result.cost > 0 ? cost_text(result.cost, result.metric) : "-"};
}

nlohmann::json json_of(const JobGain& result) {
  return {{"job", result.job.id},
          {"target", result.job.target},
          {"compiler", compiler_of(result.job)},
          {"speedup", result.gain.value},
          {"interval", {result.gain.low, result.gain.high}},
          {"cost", result.cost}};
}

}  // namespace

int compare_jobs(const Selection& selection, const CompareOptions& options) {
  const StoreReader store(selection.file());
  const Side olds = side_named(store, selection.filter, options.old_side);
  Side news = side_named(store, selection.filter, options.new_side);
  // Two tunings that are named by number are meant to be compared, whatever they ran.
  if (is_job(options.old_side) && is_job(options.new_side) && olds.begin()->second.job.tune &&
      news.begin()->second.job.tune) {
    news = {{olds.begin()->first, news.begin()->second}};
  }

  Document document;
  nlohmann::json pairs = nlohmann::json::array();
  std::vector<std::string> unmatched;
  int losses = 0;
  for (const auto& [workload, old] : olds) {
    if (!news.contains(workload)) {
      unmatched.push_back(workload);
      continue;
    }
    const JobGain& now = news.at(workload);
    const bool lost = is_loss(old, now, options);
    losses += lost ? 1 : 0;
    pairs.push_back({{"workload", workload},
                     {"metric", old.metric},
                     {"old", json_of(old)},
                     {"new", json_of(now)},
                     {"regressed", lost}});
    document.emplace_back(Heading{workload + (lost ? " (regressed)" : "")});
    document.emplace_back(
        Table{"<><<>>",
              {"", "Job", "Target", "Compiler", "Gain", "A run, by " + old.metric},
              {row_of("old", old), row_of("new", now)}});
    document.emplace_back(function_table(old, now));
  }
  if (pairs.empty())
    throw Error("{} and {} have no workload in common", options.old_side, options.new_side);
  for (const std::string& workload : unmatched)
    document.emplace_back(Paragraph{
        fmt::format("Not measured for {}: {}", options.new_side, workload), Tone::kQuiet});
  document.emplace_back(
      Paragraph{fmt::format("{} of {} lost more than {} in {}, beyond the noise.", losses,
                            format_count(pairs.size(), "workload"),
                            format_percent(options.max_loss), options.by_time ? "time" : "gain"),
                losses > 0 ? Tone::kBad : Tone::kGood});
  std::cout << (options.json ? nlohmann::json{{"regressed", losses > 0},
                                              {"pairs", pairs},
                                              {"unmatched", unmatched}}
                                       .dump(2) +
                                   '\n'
                             : to_text(document));
  return losses > 0 ? kExitRegression : 0;
}

}  // namespace truecost
