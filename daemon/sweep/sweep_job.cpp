#include "daemon/sweep/sweep_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <span>
#include <utility>

#include "daemon/sweep/sweep_samples.h"
#include "daemon/trial/explanation.h"
#include "daemon/trial/trial_runner.h"
#include "models/search/sweep_plan.h"
#include "models/statistics/statistics.h"
#include "proto/marshal/plan_messages.h"

namespace truecost {
namespace {

constexpr double kBuildShareOfBudget = 0.6;
constexpr std::size_t kFewestRounds = 2;
// With fewer, an interval is too wide to say much, so builds make way for them.
constexpr std::size_t kUsefulRounds = 4;
constexpr std::size_t kUsualRounds = 12;
constexpr double kConfidence = 0.95;

/// One machine code.
struct Runs {
  BuildPtr build;
  /// The rounds that it has had before an interruption.
  std::size_t earlier = 0;
  bool failed = false;
};

using Decisions = std::vector<const v1::Decision*>;

void describe_decisions(const Decisions& decisions, const Decisions& llvms_own,
                        v1::SweepPoint& point) {
  constexpr std::size_t kMostSummaries = 3;
  std::set<std::string> usual;
  for (const v1::Decision* decision : llvms_own) usual.insert(decision->summary());
  std::set<std::string> listed;
  std::deque<std::string> summaries;
  for (const v1::Decision* decision : decisions) {
    if (decision->fired()) point.set_fired(true);
    if (decision->has_predicted_cost()) {
      point.set_predicted_cost(point.predicted_cost() + decision->predicted_cost());
    }
    const std::string& summary = decision->summary();
    if (!listed.insert(summary).second) continue;
    // Only a few are shown, so what the setting changed goes first.
    summaries.insert(usual.contains(summary) ? summaries.end() : summaries.begin(), summary);
  }
  if (summaries.size() > kMostSummaries) {
    const std::size_t more = summaries.size() - kMostSummaries;
    summaries.resize(kMostSummaries);
    summaries.push_back(fmt::format("{} more", more));
  }
  point.set_decision(fmt::to_string(fmt::join(summaries, "; ")));
}

class Sweeping {
 public:
  Sweeping(JobContext& job, BuildTree& tree)
      : job_(job), tree_(tree), transform_(job.spec.sweep().transform()), bench_(job, tree) {}

  v1::SweepResult run();

 private:
  [[nodiscard]] const std::vector<Region>& regions() const { return bench_.profile().regions(); }
  [[nodiscard]] std::vector<SweepSubject> subjects();
  void build_all(const std::vector<SweepBuild>& planned);
  void measure_round(std::size_t round, std::mt19937_64& random);
  [[nodiscard]] Decisions decisions_in(std::size_t region, const Build& build) const;
  /// The part of a build's plan that one point stands for.
  [[nodiscard]] Plan plan_of(std::size_t region, const Build& build,
                             const SweepSetting& setting) const;
  [[nodiscard]] v1::SweepPoint point(std::size_t region, const Build& build) const;

  JobContext& job_;
  BuildTree& tree_;
  std::string transform_;
  TrialRunner bench_;
  SweepSamples samples_{job_, bench_};
  std::vector<std::pair<SweepBuild, BuildPtr>> builds_;
  std::map<std::uint64_t, Runs> runs_;
};

std::vector<SweepSubject> Sweeping::subjects() {
  std::vector<std::vector<Offer>> offers = bench_.offers(*bench_.baseline());
  std::vector<SweepSubject> all;
  for (std::size_t i = 0; i < regions().size(); ++i) {
    const Region& region = regions()[i];
    if (!region.symbol.starts_with(job_.symbol_prefix)) {
      // A kernel's callee that is not inlined has the time, and knows what would inline it.
      std::erase_if(offers[i], [this](const Offer& offer) {
        return !offer.key.function.starts_with(job_.symbol_prefix);
      });
    }
    const CompileUnit& unit = *region.copies.front();
    const bool shared = as_program(*bench_.baseline()).logs[i].at(0).shared();
    const std::string file = unit.source_of(region.symbol, region.local_unit);
    all.push_back({.region = i,
                   .place = {.unit = shared ? "" : file, .function = region.symbol},
                   .offers = std::move(offers[i])});
  }
  return all;
}

void Sweeping::build_all(const std::vector<SweepBuild>& planned) {
  job_.begin_phase("build");
  const Seconds until = (1 - kBuildShareOfBudget) * bench_.time_left();
  std::size_t tried = 0;
  const auto fewest_runs = [this] {
    return kUsefulRounds * (runs_.size() + (2 * bench_.width())) *
           (1.2 * bench_.typical_run() / bench_.lanes());
  };
  while (tried < planned.size() &&
         (tried == 0 || bench_.time_left() > std::max<Seconds>(until, fewest_runs()))) {
    const auto batch = std::span(planned).subspan(tried).first(
        std::min(planned.size() - tried, 2 * bench_.width()));
    std::vector<Plan> plans;
    for (const SweepBuild& each : batch) plans.push_back(each.plan);
    bench_.builds().prepare(plans, /*watched=*/true);
    for (const SweepBuild& each : batch) {
      if (const BuildPtr build = bench_.build_watched(each.plan)) {
        builds_.emplace_back(each, build);
        Runs& runs = runs_.try_emplace(build->machine_code, build, SIZE_MAX).first->second;
        for (const auto& [region, setting] : each.settings)
          runs.earlier = std::min(runs.earlier, samples_.of(region, *build).size());
      }
    }
    tried += batch.size();
  }
  if (tried < planned.size()) {
    job_.warn(fmt::format("the budget allowed {} of {} builds; raise --budget for all settings",
                          tried, planned.size()));
  }
}

void Sweeping::measure_round(std::size_t round, std::mt19937_64& random) {
  const Runs& baseline = runs_.at(bench_.baseline()->machine_code);
  std::vector<Runs*> order;
  for (auto& [code, runs] : runs_) {
    if (&runs != &baseline && !runs.failed && runs.earlier <= round) order.push_back(&runs);
  }
  if (order.empty() && samples_.of(regions().size(), *baseline.build).size() > round) return;
  std::ranges::shuffle(order, random);
  std::size_t next = 0;
  do {
    std::vector<Block> blocks;
    while (blocks.empty() || (blocks.size() < bench_.lanes() && next < order.size())) {
      Block& block = blocks.emplace_back(1, baseline.build);
      while (block.size() < Lab::kMostAtOnce && next < order.size()) {
        block.push_back(order[next++]->build);
      }
    }
    const std::vector<BlockCosts> costs = bench_.run_blocks(blocks);
    for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
      samples_.add(blocks[lane], costs[lane]);
      for (std::size_t i = 0; i < blocks[lane].size(); ++i)
        runs_.at(blocks[lane][i]->machine_code).failed = !costs[lane][i];
    }
  } while (next < order.size());
}

Decisions Sweeping::decisions_in(std::size_t region, const Build& build) const {
  const bool whole = region == regions().size();
  Decisions decisions;
  for (std::size_t i = whole ? 0 : region; i < (whole ? regions().size() : region + 1); ++i) {
    // Every copy of a function is compiled alike.
    const std::vector<v1::FunctionLog>& copies = as_program(build).logs[i];
    if (copies.empty()) continue;
    for (const v1::Decision& decision : copies.front().decisions()) {
      if (is_part_of(decision.transform(), transform_)) decisions.push_back(&decision);
    }
  }
  return decisions;
}

Plan Sweeping::plan_of(std::size_t region, const Build& build, const SweepSetting& setting) const {
  if (region == regions().size()) return build.plan;
  std::set<std::string> steered = {regions()[region].symbol};
  for (const v1::Option& option : as_program(*bench_.baseline()).logs[region].at(0).options()) {
    steered.insert(option.override().function());
  }
  Plan plan = build.plan;
  std::erase_if(plan, [&](const auto& entry) {
    const auto& [key, value] = entry;
    return !steered.contains(key.function) ||
           SweepSetting({.knob = key.knob, .match = key.match}, value) != setting;
  });
  return plan;
}

v1::SweepPoint Sweeping::point(std::size_t region, const Build& build) const {
  const bool whole = region == regions().size();
  v1::SweepPoint point;
  point.set_function(whole ? "(whole program)" : demangle(regions()[region].symbol));
  point.set_share(whole ? 1 : regions()[region].share);
  if (!whole) {
    const Region& own = regions()[region];
    point.set_symbol(own.symbol);
    point.set_unit(own.copies.front()->source_of(own.symbol, own.local_unit));
  }
  point.set_changed(build.codes[region] != bench_.baseline()->codes[region]);
  describe_decisions(decisions_in(region, build), decisions_in(region, *bench_.baseline()), point);

  std::vector<double> costs;
  std::vector<double> gains;
  for (const SweepSamples::Sample& sample :
       samples_.of(region, *runs_.at(build.machine_code).build)) {
    costs.push_back(std::log(sample.cost));
    if (point.changed()) gains.push_back(std::log(sample.reference / sample.cost));
  }
  const Estimate cost = estimate(costs);
  point.set_cost(std::exp(cost.mean));
  point.set_cost_low(std::exp(cost.interval(kConfidence).low));
  point.set_cost_high(std::exp(cost.interval(kConfidence).high));
  *point.mutable_speedup() = to_speedup(estimate(gains), kConfidence);
  return point;
}

v1::SweepResult Sweeping::run() {
  runs_[bench_.baseline()->machine_code].build = bench_.baseline();
  const v1::SweepSpec& spec = job_.spec.sweep();
  std::vector<SweepBuild> planned = plan_sweep(transform_, subjects(), regions().size());
  if (spec.max_trials() > 0 && spec.max_trials() < planned.size())
    planned.resize(spec.max_trials());
  build_all(planned);

  job_.begin_phase("measure");
  std::mt19937_64 random(job_.spec.seed());
  Seconds round_time{};
  const std::size_t rounds = spec.rounds() == 0 ? kUsualRounds : spec.rounds();
  for (std::size_t round = 0;
       round < kFewestRounds || (round < rounds && bench_.time_left() > 1.2 * round_time);
       ++round) {
    const Seconds before = job_.elapsed();
    measure_round(round, random);
    round_time = job_.elapsed() - before;
  }

  std::map<std::size_t, std::map<SweepSetting, const Build*>> table;
  for (const auto& [planned, build] : builds_) {
    if (runs_.at(build->machine_code).failed) continue;
    for (const auto& [region, setting] : planned.settings) table[region][setting] = build.get();
  }
  if (table.empty()) job_.warn(fmt::format("no hot function consults {}", transform_));
  v1::SweepResult result;
  for (const auto& [region, settings] : table) {
    *result.add_points() = point(region, *bench_.baseline());
    for (const auto& [setting, build] : settings) {
      v1::SweepPoint& added = *result.add_points() = point(region, *build);
      added.set_setting(describe_setting(setting.first, setting.second));
      if (added.changed()) *added.mutable_plan() = to_message(plan_of(region, *build, setting));
    }
  }
  result.set_transform(transform_);
  result.set_metric(metric_name(bench_.runner().metric()));
  for (const v1::Finding& finding : bench_.builds().findings()) *result.add_findings() = finding;
  std::vector<const v1::Plan*> plans;
  for (const v1::SweepPoint& each : result.points()) plans.push_back(&each.plan());
  for (const v1::Finding& finding : result.findings()) plans.push_back(&finding.plan());
  keep_code(job_, tree_.builder(), plans);
  return result;
}

}  // namespace

void sweep(JobContext& job, BuildTree& tree) {
  job.begin_phase("baseline");
  v1::SweepResult result = Sweeping(job, tree).run();
  job.watched.require_unchanged();
  *job.record.mutable_sweep() = std::move(result);
}

}  // namespace truecost
