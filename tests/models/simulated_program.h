// A program whose true speed under every plan is known, on a simulated clock.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "models/plan/knobs.h"
#include "models/search/environment.h"
#include "tests/models/noisy_machine.h"

namespace truecost {

/// What some settings do when all of them are in a plan.
struct Effect {
  enum class Fault : std::uint8_t { kNone, kBuild, kRun, kCheck };

  Plan settings;
  std::size_t region = 0;
  double speedup = 1;
  Fault fault = Fault::kNone;
  /// The function goes into region 0.
  bool inlines = false;
  /// The factor by which it slows all that runs on its core.
  double core_slowdown = 1;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(const OverrideKey& key, std::ostream* out) {
  *out << key.function << ':' << key.knob->name;
}

inline OverrideKey key(std::size_t region, KnobId knob) {
  return {.unit = "a.c", .function = "f" + std::to_string(region), .knob = knob};
}

class SimulatedProgram : public Builder, public Runner, public ProgressTracker {
 public:
  static constexpr Seconds kBuild{1};
  static constexpr Seconds kRun{0.25};

  SimulatedProgram(std::size_t regions, std::vector<Effect> all, std::uint64_t seed, double jitter)
      : regions_(regions), effects_(std::move(all)), machine_(seed, jitter) {}

  [[nodiscard]] std::size_t function_of(std::size_t region) const override {
    return one_function && region < regions_ ? 0 : region;
  }
  BuildPtr build(const Plan& plan, BuildKind /*kind*/) override {
    left -= needs_full_build(plan) ? full_build() : kBuild;
    if (has_fault(plan, Effect::Fault::kBuild)) return nullptr;
    Codes codes = codes_of(plan);
    const std::uint64_t machine_code = std::hash<std::string>()(codes.back());
    return std::make_shared<Build>(Build{++builds, plan, std::move(codes), machine_code});
  }

  std::vector<std::vector<Offer>> offers(const Build& /*watched*/) override {
    std::vector<std::vector<Offer>> all(regions_);
    for (std::size_t region = 0; region < regions_; ++region) {
      for (const KnobId knob : offered) all[region].push_back({.key = key(region, knob)});
    }
    return all;
  }

  std::vector<Codes> preview(const std::vector<Plan>& plans) override {
    std::vector<Codes> all;
    all.reserve(plans.size());
    for (const Plan& plan : plans) all.push_back(previews ? codes_of(plan) : Codes(regions_ + 1));
    left -= previews ? preview_time : Seconds(0);
    return all;
  }
  [[nodiscard]] std::size_t width() const override { return 1; }

  std::optional<Costs> run(const Build& build) override {
    left -= kRun;
    programs_run.insert(build.machine_code);
    if (has_fault(build.plan, Effect::Fault::kRun)) return std::nullopt;
    Costs costs{.regions = true_costs(build.plan)};
    const double slowdown =
        machine_.slowdown() *
        (sharing_ ? shared_slowdown_ : neighbours.slowdown() * core_slowdown(build.plan));
    for (double& cost : costs.regions) cost *= slowdown;
    costs.commands = {costs.total()};
    if (times_each_region) costs.commands.assign(costs.regions.begin(), costs.regions.end() - 1);
    return costs;
  }
  std::vector<BlockCosts> run_blocks(const std::vector<Block>& blocks) override {
    const Seconds before = left;
    sharing_ = runs_together();
    shared_slowdown_ = neighbours.slowdown();
    std::vector<BlockCosts> costs = Runner::run_blocks(blocks);
    sharing_ = false;
    left = before - ((before - left) / blocks.size());
    return costs;
  }
  [[nodiscard]] bool runs_together() const override { return cores > 0; }
  [[nodiscard]] std::size_t lanes() const override { return std::max<std::size_t>(cores, 1); }
  bool passes_checks(const Build& build) override {
    return !has_fault(build.plan, Effect::Fault::kCheck);
  }

  [[nodiscard]] Seconds time_left() const override { return left; }
  [[nodiscard]] Seconds typical_build() const override { return kBuild; }
  [[nodiscard]] Seconds full_build() const override { return unpatched_time.value_or(kBuild); }
  [[nodiscard]] bool needs_full_build(const Plan& plan) const override {
    return unpatched_time && !plan.empty();
  }
  [[nodiscard]] Seconds typical_run() const override { return kRun; }
  void announce_best(const Plan& /*plan*/, double /*speedup*/) override {}

  SearchEnvironment environment() { return {*this, *this, *this}; }

  [[nodiscard]] double true_speedup(const Plan& plan) const {
    return 1 / true_costs(plan).back() / core_slowdown(plan);
  }

  Seconds left{180};
  std::vector<KnobId> offered = {knob::kVectorizeWidth, knob::kUnrollCount, knob::kSlpEnable};
  /// What every trial takes to build, against all expectation.
  std::optional<Seconds> unpatched_time;
  bool previews = false;
  Seconds preview_time = kBuild / 10;
  /// Each region is a command of its own.
  bool times_each_region = false;
  /// On which builds run at once; with none they run one at a time.
  std::size_t cores = 0;
  /// Region 0 is a function, and the others are its parts.
  bool one_function = false;
  /// Noise that hits all the builds alike that run at once.
  NoisyMachine neighbours{0, 0};
  std::int64_t builds = 0;
  std::set<std::uint64_t> programs_run;

 private:
  static bool applies(const Effect& effect, const Plan& plan) {
    return std::ranges::includes(plan, effect.settings);
  }

  [[nodiscard]] bool has_fault(const Plan& plan, Effect::Fault fault) const {
    return std::ranges::any_of(
        effects_, [&](const Effect& one) { return one.fault == fault && applies(one, plan); });
  }

  [[nodiscard]] double core_slowdown(const Plan& plan) const {
    double worst = 1;
    for (const Effect& effect : effects_) {
      if (applies(effect, plan)) worst = std::max(worst, effect.core_slowdown);
    }
    return worst;
  }

  /// A setting with no effect changes no code.
  [[nodiscard]] Codes codes_of(const Plan& plan) const {
    Codes codes(regions_ + 1, "code");
    for (std::size_t i = 0; i < effects_.size(); ++i) {
      if (!applies(effects_[i], plan)) continue;
      const std::size_t own = effects_[i].region;
      for (std::size_t region = 0; region <= regions_; ++region) {
        if (region == regions_ || region == own || region == function_of(own) ||
            function_of(region) == own) {
          codes[region] += ' ' + std::to_string(i);
        }
      }
    }
    for (const Effect& effect : effects_) {
      if (effect.inlines && applies(effect, plan))
        codes[0] += std::exchange(codes[effect.region], "");
    }
    return codes;
  }

  [[nodiscard]] std::vector<double> true_costs(const Plan& plan) const {
    std::vector costs(regions_, 1 / static_cast<double>(regions_));
    for (const Effect& effect : effects_) {
      if (!applies(effect, plan)) continue;
      for (std::size_t region = 0; region < regions_; ++region) {
        if (region == effect.region || function_of(region) == effect.region) {
          costs[region] /= effect.speedup;
        }
      }
    }
    double total = 0;
    for (const double cost : costs) total += cost;
    if (one_function) costs[0] = total;
    costs.push_back(total);
    return costs;
  }

  std::size_t regions_;
  std::vector<Effect> effects_;
  NoisyMachine machine_;
  bool sharing_ = false;
  double shared_slowdown_ = 1;
};

}  // namespace truecost
