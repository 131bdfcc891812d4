#include "daemon/calibrate/calibration_job.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "daemon/calibrate/corpus_runner.h"
#include "daemon/calibrate/operation_costs.h"
#include "models/calibration/exploration.h"
#include "models/calibration/learning.h"
#include "models/calibration/prior.h"
#include "models/calibration/validation.h"
#include "models/calibration/widths.h"
#include "support/error.h"
#include "support/files.h"
#include "support/target.h"

namespace truecost {
namespace {

constexpr std::size_t kMostMarches = 16;
constexpr const char* kGeneric = "generic";
// Of the store's, the latest.
constexpr int kMostDecisions = 50000;
// Of the budget: until when decisions are measured, and until when models are tested. The rest
// absorbs a step that takes longer than those before it.
constexpr double kExploredBy = 0.64;
constexpr double kTestedBy = 0.94;

struct InstructionSet {
  /// As in Model.
  std::string march;
  std::string flags;
  VectorUnit unit;
};

using Macros = std::map<std::string, std::string>;

std::string flags_for(const std::string& march, const Macros& host, const std::string& target) {
  if (march == kGeneric) return "";
  // Elsewhere than on x86, -march=native leaves the tuning generic.
  return (march == "native" && !host.contains("__x86_64__") ? "-mcpu=" : "-march=") +
         (march == "native" && target != host_target() ? cpu_of(target) : march);
}

VectorUnit vector_unit(const Macros& defined) {
  if (defined.contains("__aarch64__")) return {.constraint = 'w'};
  if (defined.contains("__AVX512BW__")) return {.register_bits = 512, .constraint = 'v'};
  return {.register_bits = defined.contains("__AVX__") ? 256 : 128};
}

/// The first extension that code for `wanted` may use and this CPU lacks.
std::string missing_extension(const Macros& wanted, const Macros& native) {
  static const RE2 extension("__(SSS?E|AVX|FMA|BMI|XOP|GFNI|APX|ARM_FEATURE_).*");
  for (const auto& [name, value] : wanted) {
    if (RE2::FullMatch(name, extension) && !native.contains(name)) return name;
  }
  return "";
}

std::vector<InstructionSet> instruction_sets(const JobContext& job, Workbench& bench) {
  const CalibrateSpec& spec = *job.spec.calibrate;
  const Macros host = bench.macros("");
  const Macros native = bench.macros(flags_for("native", host, job.target()));
  std::vector<std::string> marches = spec.marches;
  if (marches.empty()) {
    marches = {"native", kGeneric};
    if (host.contains("__x86_64__")) marches.emplace_back("x86-64-v3");
  }
  std::vector<InstructionSet> settings;
  for (const std::string& march : marches) {
    if (std::ranges::count(settings, march, &InstructionSet::march) > 0) continue;
    const std::string flags = flags_for(march, host, job.target());
    const Macros defined = bench.macros(flags);
    const std::string missing = missing_extension(defined, native);
    if (missing.empty()) {
      settings.push_back({.march = march, .flags = flags, .unit = vector_unit(defined)});
    } else if (!spec.marches.empty()) {
      throw Error("{} cannot run code for {}, which needs {}", job.target(), flags, missing);
    }
  }
  return settings;
}

class Calibration {
 public:
  Calibration(JobContext& job, bool counts_cycles)
      : job_(job),
        bench_(job, counts_cycles),
        sets_(instruction_sets(job, bench_)),
        decisions_(job.store.decisions(job.target(), kMostDecisions)),
        prior_(from_elsewhere(parse_prior(read_file(corpus_folder() / "prior.csv").value_or("")))) {
  }

  CalibrateResult run() {
    job_.record.compiler = "clang " + bench_.llvm_version();
    job_.note(fmt::format("measuring clang {} on {}", bench_.llvm_version(), job_.target()));
    if (!bench_.counts_cycles())
      job_.note("no hardware counters here, so costs are clock times against a chain of additions");
    const std::size_t earlier = decisions_.size();
    CalibrateResult result;
    for (std::size_t index = 0; index < sets_.size(); ++index)
      result.models.push_back(measure(sets_[index], part_of(kExploredBy, index)));
    const std::vector<Belief> all_beliefs = beliefs();
    for (std::size_t index = 0; Model& model : result.models) {
      model.beliefs = all_beliefs;
      validate(runners_[index], model, part_of(kTestedBy, index));
      job_.note(fmt::format("{}: {}", model.march, model.verdict));
      ++index;
    }
    result.experiments = decisions_.size();
    result.resumed_experiments = earlier;
    return result;
  }

 private:
  /// One instruction set's part of the time until that share of the budget is spent.
  [[nodiscard]] Seconds part_of(double share, std::size_t index) const {
    return ((share * job_.budget()) - job_.elapsed()) / (sets_.size() - index);
  }

  [[nodiscard]] std::vector<Belief> beliefs() const {
    std::vector<MeasuredDecision> all = prior_;
    all.insert(all.end(), decisions_.begin(), decisions_.end());
    return learn(all);
  }

  Model measure(const InstructionSet& set, Seconds time) {
    constexpr Seconds kTimeForAllProbes{60};
    const Seconds start = job_.elapsed();
    Model model{.version = job_.id,
                .target = job_.target(),
                .llvm_version = bench_.llvm_version(),
                .march = set.march,
                .metric = bench_.counts_cycles() ? "cycles" : "add-chain"};
    CorpusRunner& runner = runners_.emplace_back(job_, bench_, set.march, set.flags);
    runner.begin_phase("operations", start);
    measure_costs(bench_, job_.scratch, set.flags,
                  generate_probes(set.unit, /*widest_only=*/time < kTimeForAllProbes), model);
    runner.begin_phase("libraries", start + (time / 2));
    runner.survey();
    model.isa = runner.isa();
    runner.begin_phase("decisions", start + time);
    explore(runner, beliefs(), std::vector(decisions_),
            [this](const std::vector<MeasuredDecision>& fresh) {
              job_.store.add_decisions(job_.id, job_.target(), fresh);
              decisions_.insert(decisions_.end(), fresh.begin(), fresh.end());
            });
    return model;
  }

  void validate(CorpusRunner& runner, Model& model, Seconds time) {
    const Seconds start = job_.elapsed();
    runner.begin_phase("rules", start + (time / 2));
    choose_rules(runner, model);
    runner.begin_phase("held-out libraries", start + time);
    test_on_held_out(runner, model);
    measure_widths(runner, model);

    Plan served;
    for (const auto& [rule, value] : model.plan) {
      OverrideKey key = rule;
      key.fingerprint = model.isa;
      served.emplace(key, value);
    }
    model.plan = served;
    std::map<std::string, Evidence> programs;
    for (KernelOutcome& kernel : model.kernels) {
      if (kernel.symbol.empty()) continue;
      kernel.unit =
          programs.try_emplace(kernel.family, runner.evidence_of(kernel.family)).first->second.unit;
    }
    for (const auto& [name, evidence] : programs) job_.store.add_evidence(job_.id, {evidence});
  }

  JobContext& job_;
  Workbench bench_;
  std::vector<InstructionSet> sets_;
  std::deque<CorpusRunner> runners_;
  /// On this target, by tunings too.
  std::vector<MeasuredDecision> decisions_;
  std::vector<MeasuredDecision> prior_;
};

void calibrate_all(JobContext& job, bool counts_cycles) {
  if (architecture_of(job.target()) != architecture_of(host_target()))
    throw Error("only a daemon on the same architecture can calibrate {}", job.target());
  CalibrateResult result = Calibration(job, counts_cycles).run();
  Job done = job.record;
  done.state = JobState::kDone;
  done.calibrate = std::move(result);
  job.store.publish_models(done);
  job.record = std::move(done);
}

}  // namespace

void check_calibration(const CalibrateSpec& spec) {
  if (spec.marches.size() > kMostMarches) {
    throw Error("more than {} instruction sets in one calibration", kMostMarches);
  }
  for (const std::string& march : spec.marches) {
    if (RE2::FullMatch(march, "[a-z0-9][a-z0-9._+-]{0,63}")) continue;
    throw Error("'{}' is no instruction set; give generic, native, or a value of -march", march);
  }
}

void calibrate(JobContext& job) {
  try {
    try {
      calibrate_all(job, job.first_node().facts().perf.counts_cycles);
    } catch (const CounterLost&) {
      job.warn(fmt::format("starting over by the clock, since {}", kWhyCountersStop));
      calibrate_all(job, /*counts_cycles=*/false);
    }
  } catch (const BudgetEnded&) {
    throw Error(
        "the budget ended before the calibration did. What was measured is kept; raise "
        "--budget");
  }
}

}  // namespace truecost
