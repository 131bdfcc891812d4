#include "daemon/calibrate/calibration_job.h"

#include <re2/re2.h>

#include <algorithm>

#include "daemon/calibrate/kernel_experiments.h"
#include "daemon/calibrate/model_record.h"
#include "support/error.h"
#include "support/target.h"

namespace truecost {
namespace {

constexpr std::size_t kMostMarches = 16;
constexpr const char* kGeneric = "generic";
// Of one instruction set's budget. A smaller corpus leaves time to try more on it.
constexpr Seconds kTimeForEachCopy{15};
// Of the budget: the rest absorbs a step that takes longer than those before it.
constexpr double kPlannedShare = 0.95;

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

std::vector<InstructionSet> instruction_sets(const JobContext& job, KernelLibraries& libraries) {
  const CalibrateSpec& spec = *job.spec.calibrate;
  const Macros host = libraries.macros("");
  const Macros native = libraries.macros(flags_for("native", host, job.target()));
  std::vector<std::string> marches = spec.marches;
  if (marches.empty()) {
    marches = {"native", kGeneric};
    if (host.contains("__x86_64__")) marches.emplace_back("x86-64-v3");
  }
  std::vector<InstructionSet> settings;
  for (const std::string& march : marches) {
    if (std::ranges::count(settings, march, &InstructionSet::march) > 0) continue;
    const std::string flags = flags_for(march, host, job.target());
    const Macros defined = libraries.macros(flags);
    const std::string missing = missing_extension(defined, native);
    if (missing.empty()) {
      settings.push_back({.march = march, .flags = flags, .unit = vector_unit(defined)});
    } else if (!spec.marches.empty()) {
      throw Error("{} cannot run code for {}, which needs {}", job.target(), flags, missing);
    }
  }
  return settings;
}

/// For reproducers.
void keep_kernels(JobContext& job, const std::vector<Kernel>& corpus, const InstructionSet& setting,
                  const CalibratedModel& model) {
  std::vector<Evidence> all;
  for (const auto& [index, gains] : model.width_gains) {
    Evidence& evidence = all.emplace_back();
    evidence.unit = setting.march;
    evidence.symbol = corpus[index].name;
    evidence.compiler = job.record.compiler;
    evidence.flags.push_back(fmt::format("-O{}", corpus[index].level));
    evidence.flags.emplace_back("-fwrapv");
    if (!setting.flags.empty()) evidence.flags.push_back(setting.flags);
    evidence.source = std::string(corpus_prelude()) + corpus[index].source;
  }
  job.store.add_evidence(job.id, all);
}

void calibrate_all(JobContext& job, bool counts_cycles) {
  if (architecture_of(job.target()) != architecture_of(host_target()))
    throw Error("only a daemon on the same architecture can calibrate {}", job.target());
  KernelLibraries libraries(job, counts_cycles);
  job.record.compiler = "clang " + libraries.llvm_version();
  std::vector<InstructionSet> settings = instruction_sets(job, libraries);
  const int copies = static_cast<int>(
      std::clamp<double>(job.budget() / settings.size() / kTimeForEachCopy, 1, kFullCorpusCopies));
  const std::vector<Kernel> corpus = generate_corpus(copies);
  job.note(fmt::format("measuring {} kernels with clang {} on {}{}", corpus.size(),
                       libraries.llvm_version(), job.target(),
                       copies < kFullCorpusCopies ? "; a larger --budget would take more" : ""));
  if (!libraries.counts_cycles()) {
    job.note("no hardware counters here, so costs are clock times against a chain of additions");
  }

  CalibrateResult result;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    InstructionSet& setting = settings[index];
    setting.all_widths = copies > 1;
    setting.deadline = job.elapsed() + (((kPlannedShare * job.budget()) - job.elapsed()) /
                                        (settings.size() - index));
    KernelExperiments runner(job, libraries, corpus, setting);
    const CalibratedModel found = calibrate(corpus, runner);
    Model& model = result.models.emplace_back(record_of(found, corpus, runner.isa()));
    keep_kernels(job, corpus, setting, found);
    model.version = job.id;
    model.target = job.target();
    model.llvm_version = libraries.llvm_version();
    model.march = setting.march;
    model.metric = libraries.counts_cycles() ? "cycles" : "add-chain";
    result.resumed_experiments = result.resumed_experiments + runner.resumed();
    job.note(fmt::format("{}: {}", setting.march, model.verdict));
  }
  result.experiments = job.progress.trials;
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
        "the budget ended before the calibration did. What was measured is kept: run the same "
        "command again to go on, or raise --budget");
  }
}

}  // namespace truecost
