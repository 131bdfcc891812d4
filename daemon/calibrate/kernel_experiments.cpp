#include "daemon/calibrate/kernel_experiments.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "daemon/store/quoted_output.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr std::array kLevels = {2, 3};

/// The prices of a probe's operation, if the optimizer left every repeat of it in the loop.
Prices prices_of(const Probe& probe, const KernelObservation& seen) {
  Prices prices = seen.prices;
  for (Price& price : prices) {
    price.count /= kProbeRepeats;
    price.cost /= kProbeRepeats;
  }
  const auto own = std::ranges::find(prices, probe.operation, &Price::operation);
  if (own == prices.end() || own->count < 1) return {};
  if (!probe.operation.is_vector()) return {{probe.operation, 1, own->cost / own->count}};
  std::erase_if(prices, [](const Price& price) { return !price.operation.is_vector(); });
  return prices;
}

KernelObservation observe(const Kernel& kernel, const Library& library, bool priced) {
  const FunctionLog& log = library.functions.at(kernel.name);
  const auto helper = library.functions.find(kernel.name + "_helper");
  KernelObservation seen;
  seen.name = kernel.name;
  seen.code = log.code + (helper == library.functions.end() ? "" : helper->second.code);
  seen.code_bytes = static_cast<double>(library.sizes.at(kernel.name));
  if (priced) seen.prices = log.prices;
  std::vector<std::string> summaries;
  for (const Decision& decision : log.decisions) {
    if (decision.transform != kernel.transform) continue;
    summaries.push_back(decision.summary);
    if (decision.width == 0) continue;
    seen.width = decision.width;
    if (priced) seen.prices = decision.prices;
  }
  seen.decision = fmt::to_string(fmt::join(summaries, "; "));
  return seen;
}

}  // namespace

KernelExperiments::KernelExperiments(JobContext& job, KernelLibraries& libraries,
                                     const std::vector<Kernel>& corpus, InstructionSet setting)
    : job_(job), libraries_(libraries), corpus_(corpus), setting_(std::move(setting)) {}

void KernelExperiments::begin_phase(const std::string& phase) {
  job_.begin_phase(fmt::format("{}, {}", setting_.march, phase));
}

bool KernelExperiments::affords(std::size_t kernels) const {
  const Seconds each = time_in_experiments_ / std::max<std::size_t>(kernels_built_, 1);
  return job_.elapsed() + (kernels * each) < setting_.deadline;
}

std::string KernelExperiments::key_of(const std::string& text, const Plan& plan) const {
  const std::string all =
      fmt::format("{}\n{}\n{}\n{}\n{}", libraries_.llvm_version(), libraries_.counts_cycles(),
                  setting_.flags, to_json(PluginPlan{plan}), text);
  return fmt::format("{:016x}", XXH3_64bits(all.data(), all.size()));
}

std::string KernelExperiments::source_of(const std::vector<std::size_t>& kernels, int level) const {
  std::string text(corpus_prelude());
  for (const std::size_t index : kernels) {
    if (corpus_[index].level == level) text += corpus_[index].source;
  }
  return text;
}

std::vector<OperationTime> KernelExperiments::time_operations() {
  const std::vector<Probe> probes = generate_probes(setting_.unit, !setting_.all_widths);
  std::string text;
  for (const Probe& probe : probes) text += probe.source;
  const ExperimentKey key{job_.target(), setting_.march, key_of(text, {})};
  std::optional<ExperimentRecord> record = job_.store.unfinished_experiment(key);
  resumed_ += record ? 1 : 0;
  if (!record) job_.store.add_experiment(job_.id, key, record.emplace(measure_operations(probes)));

  std::vector<OperationTime> times;
  for (std::size_t index = 0; index < record->observations.size(); ++index) {
    const Probe& probe = probes.at(index);
    Prices prices = prices_of(probe, record->observations[index]);
    if (total_cost(prices) == 0) continue;
    times.push_back(
        {probe.operation, probe.form, std::move(prices), record->observations[index].time});
  }
  return times;
}

ExperimentRecord KernelExperiments::measure_operations(const std::vector<Probe>& probes) {
  constexpr std::size_t kFiles = 4;
  std::vector<LibrarySource> sources(
      kFiles, {"ir", chain_source(),
               "-O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops " + setting_.flags});
  for (std::size_t index = 0; index < probes.size(); ++index) {
    sources[index % kFiles].text += probes[index].source;
  }
  const std::vector<Library> libraries = libraries_.build(sources);
  std::vector<TimingGroup> groups;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    const Library& library = libraries[index % kFiles];
    if (!library.failure.empty()) throw Error("operations cannot be timed: {}", library.failure);
    groups.push_back(
        {probes[index].pool, {{library.file, kChainName}, {library.file, probes[index].name}}});
  }
  const std::vector<Timing> timings = libraries_.time(groups, kFirstSteadyDataSet, 1);

  ExperimentRecord record;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    const Timing& timing = timings[(2 * index) + 1];
    const double iteration =
        libraries_.counts_cycles() ? timing.per_element : timing.ratio * kChainLength;
    KernelObservation& seen = record.observations.emplace_back();
    seen.name = probes[index].name;
    seen.prices = libraries[index % kFiles].functions.at(seen.name).prices;
    seen.time = iteration / kProbeRepeats;
  }
  return record;
}

std::vector<KernelExperiments::Built> KernelExperiments::build(
    const std::vector<Experiment>& experiments) {
  std::vector<LibrarySource> sources;
  for (const Experiment& experiment : experiments) {
    for (const int level : kLevels) {
      sources.push_back({"c", source_of(experiment.kernels, level),
                         fmt::format("-O{} {}", level, setting_.flags), experiment.plan});
    }
    kernels_built_ += experiment.kernels.size();
  }
  const std::vector<Library> libraries = libraries_.build(sources);
  std::vector<Built> all(experiments.size());
  for (std::size_t index = 0; index < experiments.size(); ++index) {
    const auto own = std::span(libraries).subspan(index * kLevels.size(), kLevels.size());
    ExperimentRecord& record = all[index].record;
    record.plan = experiments[index].plan;
    for (const Library& library : own) {
      if (!library.failure.empty()) record.failure = library.failure;
    }
    if (!record.failure.empty()) continue;
    for (const std::size_t kernel : experiments[index].kernels) {
      const Library& library = own[corpus_[kernel].level - kLevels.front()];
      record.observations.push_back(observe(corpus_[kernel], library, experiments[index].priced));
      record.isa = library.functions.at(corpus_[kernel].name).isa;
      all[index].files.emplace_back(kernel, library.file);
    }
    if (!experiments[index].plan.empty()) continue;
    for (int place = 0; const auto& [kernel, file] : all[index].files) {
      references_[kernel] = file;
      gains_[{kernel, record.observations[place++].code}] = {};
    }
  }
  return all;
}

void KernelExperiments::build_reference() {
  if (references_.size() == corpus_.size()) return;
  Experiment own{.kernels = std::vector<std::size_t>(corpus_.size())};
  std::iota(own.kernels.begin(), own.kernels.end(), 0);
  const std::string failure = build({own}).front().record.failure;
  if (!failure.empty()) throw Error("the kernels cannot be built: {}", failure);
}

/// Throws Error if any of the code crashes or gives other results.
void KernelExperiments::time(const std::vector<Built*>& all) {
  // For each kernel, the files that hold code of it which is not yet timed.
  std::map<std::size_t, std::map<std::string, std::string>> untimed;
  for (const Built* built : all) {
    for (int place = 0; const auto& [kernel, file] : built->files) {
      const std::string& code = built->record.observations[place++].code;
      if (!gains_.contains({kernel, code})) untimed[kernel].emplace(code, file);
    }
  }
  if (untimed.empty()) return;
  build_reference();
  std::vector<TimingGroup> groups;
  for (const auto& [kernel, files] : untimed) {
    const std::string& name = corpus_[kernel].name;
    groups.push_back({corpus_[kernel].pool, {{references_.at(kernel), name}}});
    for (const auto& [code, file] : files) groups.back().functions.emplace_back(file, name);
  }
  const std::vector<Timing> timings = libraries_.time(groups, 0, kDataSets.size());
  auto next = timings.begin();
  for (const auto& [kernel, files] : untimed) {
    const std::span<const Timing> reference(next, kDataSets.size());
    next += kDataSets.size();
    for (const auto& [code, file] : files) {
      Gains gains{};
      for (std::size_t data = 0; data < kDataSets.size(); ++data, ++next) {
        if (next->output_hash != reference[data].output_hash) {
          throw Error("the kernel {} gave other results", corpus_[kernel].name);
        }
        gains[data] = -std::log(next->ratio);
      }
      gains_[{kernel, code}] = gains;
    }
  }
}

void KernelExperiments::time_or_blame(std::vector<Built>& all) {
  std::vector<Built*> together;
  together.reserve(all.size());
  for (Built& built : all) together.push_back(&built);
  try {
    time(together);
  } catch (const Error&) {
    for (Built& built : all) {
      try {
        time({&built});
      } catch (const Error& fault) {
        built.record.failure = fault.what();
        built.record.observations = {};
        built.files.clear();
      }
    }
  }
}

ExperimentResult KernelExperiments::take_in(const Experiment& experiment,
                                            const ExperimentRecord& record) {
  // It becomes part of the stored model.
  ExperimentResult result{.failure = without_quoted_output(record.failure)};
  if (!record.isa.empty()) isa_ = record.isa;
  for (std::size_t place = 0; const KernelObservation& seen : record.observations) {
    const std::size_t kernel = experiment.kernels.at(place++);
    Observation& own = result.observations[kernel] = {.code = seen.code,
                                                      .code_bytes = seen.code_bytes,
                                                      .decision = seen.decision,
                                                      .width = seen.width,
                                                      .prices = seen.prices};
    for (std::size_t data = 0; data < own.gains.size(); ++data) {
      own.gains[data] = seen.gains.at(data);
    }
    gains_.emplace(std::pair(kernel, own.code), own.gains);
  }
  if (!record.failure.empty()) {
    job_.warn(
        fmt::format("{}: a setting is passed over, since {}", setting_.march, record.failure));
  }
  job_.progress.trials = job_.progress.trials + 1;
  return result;
}

std::vector<ExperimentResult> KernelExperiments::run(const std::vector<Experiment>& experiments) {
  std::vector<ExperimentResult> results(experiments.size());
  std::vector<Experiment> fresh;
  std::vector<std::pair<std::size_t, ExperimentKey>> places;
  for (std::size_t index = 0; index < experiments.size(); ++index) {
    const Experiment& experiment = experiments[index];
    std::string text = fmt::to_string(experiment.priced);
    for (const int level : kLevels) text += source_of(experiment.kernels, level);
    const ExperimentKey key{job_.target(), setting_.march, key_of(text, experiment.plan)};
    if (const auto stored = job_.store.unfinished_experiment(key)) {
      results[index] = take_in(experiment, *stored);
      resumed_ += made_here_.contains(key.digest) ? 0 : 1;
    } else {
      fresh.push_back(experiment);
      made_here_.insert(key.digest);
      places.emplace_back(index, key);
    }
  }
  const Seconds started = job_.elapsed();
  std::vector<Built> all = build(fresh);
  time_or_blame(all);
  for (std::size_t index = 0; index < all.size(); ++index) {
    ExperimentRecord& record = all[index].record;
    for (int place = 0; const auto& [kernel, file] : all[index].files) {
      KernelObservation& seen = record.observations[place++];
      for (const double gain : gains_.at({kernel, seen.code})) seen.gains.push_back(gain);
    }
    job_.store.add_experiment(job_.id, places[index].second, record);
    results[places[index].first] = take_in(fresh[index], record);
  }
  time_in_experiments_ += job_.elapsed() - started;
  return results;
}

}  // namespace truecost
