#include "daemon/calibrate/operation_costs.h"

#include <algorithm>

#include "models/statistics/statistics.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost {
namespace {

// As in models/corpus/probes.c.
constexpr int kProbeTurns = 256;
constexpr TimerOptions kProbeTiming{
    .rounds = 7, .warm_up_microseconds = 120, .turn_microseconds = 60};

/// What LLVM charges for a probe's operation, or 0 unless every repeat of it is still in the loop.
double llvm_cost_of(const Probe& probe, const Prices& prices) {
  const auto own = std::ranges::find(prices, probe.operation, &Price::operation);
  if (own == prices.end() || own->count < kProbeRepeats) return 0;
  if (!probe.operation.is_vector()) return own->cost / own->count;
  double sum = 0;
  for (const Price& price : prices) sum += price.operation.is_vector() ? price.cost : 0;
  return sum / kProbeRepeats;
}

/// Into the program ./probes. Returns their logs.
std::map<std::string, FunctionLog> build_probes(Workbench& bench,
                                                const std::filesystem::path& folder,
                                                const std::string& flags,
                                                const std::vector<Probe>& probes) {
  std::vector<std::string> sources(bench.cores());
  sources.front() = chain_source();
  std::string list = fmt::format("#define PROBES PROBE({}, integers)", kChainName);
  for (std::size_t index = 0; const Probe& probe : probes) {
    sources[index++ % sources.size()] += probe.source;
    list += fmt::format(" PROBE({}, {})", probe.name, probe.input);
  }
  std::vector<BuiltFile> objects(sources.size());
  bench.for_each(sources.size(), [&](std::size_t index) {
    const std::string file = fmt::format("probes-{}.ll", index);
    write_atomically(folder / file, sources[index]);
    objects[index] =
        bench.build(fmt::format("-c -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops "
                                "-mllvm -truecost-prices {} {}",
                                flags, file),
                    {.watch = {"*"}});
  });
  write_atomically(folder / "probes.h", list + '\n');
  std::string link = "-include probes.h -o probes " + shell_word(corpus_folder() / "probes.c");
  std::map<std::string, FunctionLog> logs;
  for (BuiltFile& object : objects) {
    if (!object.failure.empty()) throw Error("operations cannot be timed: {}", object.failure);
    link += ' ' + object.file;
    logs.merge(object.functions);
  }
  Completion done;
  bench.for_each(1, [&](std::size_t) { done = bench.compile(link + " -lm"); });
  if (!done.succeeded()) throw Error("operations cannot be timed: {}", compile_failure(done));
  return logs;
}

}  // namespace

void measure_costs(Workbench& bench, const std::filesystem::path& folder, const std::string& flags,
                   const std::vector<Probe>& probes, Model& model) {
  const std::map<std::string, FunctionLog> logs = build_probes(bench, folder, flags, probes);
  std::vector<TimingGroup> groups;
  for (const Probe& probe : probes) {
    const double cost = llvm_cost_of(probe, logs.at(probe.name).prices);
    if (cost == 0) continue;
    model.costs.push_back({.operation = probe.operation, .form = probe.form, .llvm_cost = cost});
    groups.push_back({{"./probes", kChainName}, {"./probes", probe.name}});
  }
  std::vector<double> units;
  for (auto cost = model.costs.begin(); const auto& timings : bench.time(groups, kProbeTiming)) {
    const std::vector<double>& chain = timings[0].times;
    std::vector<double> times = timings[1].times;
    if (chain.empty() || times.empty()) throw Error("a probe of {} crashed", cost->operation.op);
    for (std::size_t round = 0; round < times.size(); ++round)
      times[round] /= bench.counts_cycles() ? kProbeTurns : chain[round] / kChainLength;
    const double time = median(times) / kProbeRepeats;
    if (!cost->operation.is_vector()) units.push_back(time / cost->llvm_cost);
    (cost++)->measured = time;
  }
  if (units.empty()) throw Error("no scalar operation could be timed");
  model.unit = median(units);
  for (OperationCost& cost : model.costs)
    cost.measured_cost = cost.measured.value_or(0) / model.unit;
}

}  // namespace truecost
