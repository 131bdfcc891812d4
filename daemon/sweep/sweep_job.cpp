#include "daemon/sweep/sweep_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <span>
#include <utility>

#include "daemon/binary/disassembly.h"
#include "daemon/sweep/sweep_samples.h"
#include "daemon/trial/explanation.h"
#include "daemon/trial/trials.h"
#include "models/plan/codegen_knobs.h"
#include "models/search/comparison.h"
#include "models/search/sweep_plan.h"
#include "models/statistics/statistics.h"
#include "support/demangle.h"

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

using Decisions = std::vector<const Decision*>;

void describe_decisions(const Decisions& decisions, const Decisions& llvms_own, SweepPoint& point) {
  constexpr std::size_t kMostSummaries = 3;
  std::set<std::string> usual;
  for (const Decision* decision : llvms_own) usual.insert(decision->summary);
  std::set<std::string> listed;
  std::deque<std::string> summaries;
  for (const Decision* decision : decisions) {
    if (decision->fired) point.fired = true;
    if (decision->predicted_cost) {
      point.predicted_cost = point.predicted_cost.value_or(0) + *decision->predicted_cost;
    }
    const std::string& summary = decision->summary;
    if (!listed.insert(summary).second) continue;
    // Only a few are shown, so what the setting changed goes first.
    summaries.insert(usual.contains(summary) ? summaries.end() : summaries.begin(), summary);
  }
  if (summaries.size() > kMostSummaries) {
    const std::size_t more = summaries.size() - kMostSummaries;
    summaries.resize(kMostSummaries);
    summaries.push_back(fmt::format("{} more", more));
  }
  point.decision = fmt::to_string(fmt::join(summaries, "; "));
}

/// Without padding, which depends on where the function starts.
std::vector<std::string> instructions_of(const Region& region, const Build& build) {
  const Snapshot& snapshot = *as_program(build).snapshot;
  std::vector<std::string> texts;
  for (const Symbol& symbol : snapshot.images().at(region.image).functions()) {
    if (symbol.name != region.symbol || symbol.unit != region.local_unit) continue;
    for (Instruction& each : disassemble(snapshot.copy_of(region.image), symbol)) {
      if (each.text.find("nop") == std::string::npos) texts.push_back(std::move(each.text));
    }
  }
  return texts;
}

/// A setting of the code generator changes a function's log even where it changes no instruction.
bool is_idle_in_codegen(KnobId knob, const Region& region, const Build& build, const Build& bare) {
  return knob->is_in_codegen() && knob != knob::kCodegenLoopAlignment &&
         knob != knob::kCodegenJumpAlignment &&
         instructions_of(region, build) == instructions_of(region, bare);
}

class Sweeping {
 public:
  Sweeping(JobContext& job, BuildTree& tree)
      : job_(job), tree_(tree), transform_(job.spec.sweep->transform), trials_(job, tree) {}

  SweepResult run();

 private:
  [[nodiscard]] const std::vector<Region>& regions() const { return trials_.regions(); }
  [[nodiscard]] std::vector<SweepSubject> subjects();
  void build_all(const std::vector<SweepBuild>& planned);
  void measure_round(std::size_t round, std::mt19937_64& random);
  void measure_rounds(std::mt19937_64& random);
  [[nodiscard]] Decisions decisions_in(std::size_t region, const Build& build) const;
  /// The part of a build's plan that one point stands for.
  [[nodiscard]] Plan plan_of(std::size_t region, const Build& build,
                             const SweepSetting& setting) const;
  [[nodiscard]] SweepPoint point(std::size_t region, const Build& build, KnobId knob = {}) const;

  JobContext& job_;
  BuildTree& tree_;
  std::string transform_;
  Trials trials_;
  SweepSamples samples_{job_, trials_};
  std::vector<std::pair<SweepBuild, BuildPtr>> builds_;
  std::map<std::uint64_t, Runs> runs_;
};

std::vector<SweepSubject> Sweeping::subjects() {
  std::vector<std::vector<Offer>> offers = trials_.builder.offers(*trials_.builder.baseline());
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
    const bool shared = trials_.baseline().logs[i].at(0).shared;
    const std::string file = unit.source_of(region.symbol, region.local_unit);
    all.push_back({.region = i,
                   .place = {.unit = shared ? "" : file, .function = region.symbol},
                   .offers = std::move(offers[i])});
  }
  return all;
}

void Sweeping::build_all(const std::vector<SweepBuild>& planned) {
  job_.begin_phase("build");
  const Seconds until = (1 - kBuildShareOfBudget) * trials_.time_left();
  std::size_t tried = 0;
  const auto fewest_runs = [this] {
    return kUsefulRounds * (runs_.size() + (2 * trials_.builder.width())) *
           (1.2 * trials_.runner.typical_run() / trials_.runner.lanes());
  };
  while (tried < planned.size() &&
         (tried == 0 || trials_.time_left() > std::max<Seconds>(until, fewest_runs()))) {
    const auto batch = std::span(planned).subspan(tried).first(
        std::min(planned.size() - tried, 2 * trials_.builder.width()));
    std::vector<Plan> plans;
    for (const SweepBuild& each : batch) plans.push_back(each.plan);
    trials_.builder.prepare(plans, /*watched=*/true);
    for (const SweepBuild& each : batch) {
      if (const BuildPtr build = trials_.builder.build(each.plan, BuildKind::kWatched)) {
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
  const Runs& baseline = runs_.at(trials_.builder.baseline()->machine_code);
  std::vector<Runs*> order;
  for (auto& [code, runs] : runs_) {
    if (&runs != &baseline && !runs.failed && runs.earlier <= round) order.push_back(&runs);
  }
  if (order.empty() && samples_.of(regions().size(), *baseline.build).size() > round) return;
  std::ranges::shuffle(order, random);
  std::size_t next = 0;
  do {
    std::vector<Block> blocks;
    while (blocks.empty() || (blocks.size() < trials_.runner.lanes() && next < order.size())) {
      Block& block = blocks.emplace_back(1, baseline.build);
      while (block.size() < Runner::kMostAtOnce && next < order.size()) {
        block.push_back(order[next++]->build);
      }
    }
    const std::vector<BlockCosts> costs = trials_.runner.run_blocks(blocks);
    for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
      samples_.add(blocks[lane], costs[lane]);
      for (std::size_t i = 0; i < blocks[lane].size(); ++i)
        runs_.at(blocks[lane][i]->machine_code).failed = !costs[lane][i];
    }
  } while (next < order.size());
}

void Sweeping::measure_rounds(std::mt19937_64& random) {
  Seconds round_time{};
  const SweepSpec& spec = *job_.spec.sweep;
  const std::size_t rounds = spec.rounds == 0 ? kUsualRounds : spec.rounds;
  const Metric metric = trials_.workload.metric();
  for (std::size_t round = 0;
       round < kFewestRounds || (round < rounds && trials_.time_left() > 1.2 * round_time);
       ++round) {
    const Seconds before = job_.elapsed();
    measure_round(round, random);
    round_time = job_.elapsed() - before;
    if (trials_.workload.metric() == metric) continue;
    // The counters were lost, and cycles cannot be averaged with times.
    samples_.forget();
    for (auto& [code, runs] : runs_) runs.earlier = 0;
    return measure_rounds(random);
  }
}

Decisions Sweeping::decisions_in(std::size_t region, const Build& build) const {
  const bool whole = region == regions().size();
  Decisions decisions;
  for (std::size_t i = whole ? 0 : region; i < (whole ? regions().size() : region + 1); ++i) {
    // Every copy of a function is compiled alike.
    const std::vector<FunctionLog>& copies = as_program(build).logs[i];
    if (copies.empty()) continue;
    for (const Decision& decision : copies.front().decisions) {
      if (is_part_of(decision.transform, transform_)) decisions.push_back(&decision);
    }
  }
  return decisions;
}

Plan Sweeping::plan_of(std::size_t region, const Build& build, const SweepSetting& setting) const {
  if (region == regions().size()) return build.plan;
  std::set<std::string> steered = {regions()[region].symbol};
  for (const Offer& offer : trials_.baseline().logs[region].at(0).offers) {
    steered.insert(offer.key.function);
  }
  Plan plan = build.plan;
  std::erase_if(plan, [&](const auto& entry) {
    const auto& [key, value] = entry;
    return !steered.contains(key.function) ||
           SweepSetting({.knob = key.knob, .match = key.match}, value) != setting;
  });
  return plan;
}

SweepPoint Sweeping::point(std::size_t region, const Build& build, KnobId knob) const {
  const bool whole = region == regions().size();
  SweepPoint point;
  point.function = whole ? "(whole program)" : demangle(regions()[region].symbol);
  point.share = whole ? 1 : regions()[region].share;
  if (!whole) {
    const Region& own = regions()[region];
    point.symbol = own.symbol;
    point.unit = own.copies.front()->source_of(own.symbol, own.local_unit);
  }
  const Build& baseline = *trials_.builder.baseline();
  point.changed = build.codes[region] != baseline.codes[region] &&
                  (whole || !is_idle_in_codegen(knob, regions()[region], build, baseline));
  describe_decisions(decisions_in(region, build), decisions_in(region, baseline), point);

  std::vector<double> costs;
  std::vector<double> gains;
  for (const SweepSamples::Sample& sample :
       samples_.of(region, *runs_.at(build.machine_code).build)) {
    costs.push_back(std::log(sample.cost));
    if (point.changed) gains.push_back(std::log(sample.reference / sample.cost));
  }
  const Estimate cost = estimate(costs);
  point.cost = std::exp(cost.mean);
  point.cost_low = std::exp(cost.interval(kConfidence).low);
  point.cost_high = std::exp(cost.interval(kConfidence).high);
  point.speedup = to_speedup(estimate(gains), kConfidence);
  return point;
}

SweepResult Sweeping::run() {
  runs_[trials_.builder.baseline()->machine_code].build = trials_.builder.baseline();
  const SweepSpec& spec = *job_.spec.sweep;
  std::vector<SweepBuild> planned = plan_sweep(transform_, subjects(), regions().size());
  if (spec.max_trials > 0 && spec.max_trials < planned.size()) planned.resize(spec.max_trials);
  build_all(planned);

  job_.begin_phase("measure");
  std::mt19937_64 random(job_.spec.seed);
  measure_rounds(random);

  std::map<std::size_t, std::map<SweepSetting, const Build*>> table;
  for (const auto& [planned, build] : builds_) {
    if (runs_.at(build->machine_code).failed) continue;
    for (const auto& [region, setting] : planned.settings) table[region][setting] = build.get();
  }
  if (table.empty()) job_.warn(fmt::format("no hot function consults {}", transform_));
  SweepResult result;
  for (const auto& [region, settings] : table) {
    result.points.push_back(point(region, *trials_.builder.baseline()));
    for (const auto& [setting, build] : settings) {
      SweepPoint& added = result.points.emplace_back(point(region, *build, setting.first.knob));
      added.setting = describe_setting(setting.first, setting.second);
      if (!added.changed) continue;
      added.plan = plan_of(region, *build, setting);
      if (setting.first.knob->knows_llvm_value())
        added.decision = effect_of(setting.first.knob, setting.second);
    }
  }
  result.transform = transform_;
  result.metric = metric_name(trials_.workload.metric());
  result.findings = trials_.builder.findings();
  std::vector<const Plan*> plans;
  plans.reserve(result.points.size() + result.findings.size());
  for (const SweepPoint& each : result.points) plans.push_back(&each.plan);
  for (const Finding& finding : result.findings) plans.push_back(&finding.plan);
  keep_code(job_, tree_.builder(), plans);
  return result;
}

}  // namespace

void sweep(JobContext& job, BuildTree& tree) {
  job.begin_phase("baseline");
  SweepResult result = Sweeping(job, tree).run();
  job.watched.require_unchanged();
  job.record.sweep = std::move(result);
}

}  // namespace truecost
