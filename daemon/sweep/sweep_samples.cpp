#include "daemon/sweep/sweep_samples.h"

#include <algorithm>

#include "proto/marshal/marshal.h"
#include "support/printable.h"

namespace truecost {

SweepSamples::SweepSamples(JobContext& job, const Trials& trials) : job_(job), trials_(trials) {
  for (const std::string& bytes : job.store.checkpoints(job.id)) {
    const auto block = from_bytes<SweepCheckpoint>(bytes);
    if (block.metric == metric_name(trials.workload.metric())) take_in(block);
    ++blocks_;
  }
  if (blocks_ > 0) job.note(fmt::format("going on after {} blocks of runs", blocks_));
}

SweepSamples::Key SweepSamples::key_of(std::size_t region, const Build& build) const {
  const std::vector<Region>& regions = trials_.regions();
  if (region == regions.size()) return {"", build.codes[region]};
  // An option of the code generator changes a function and leaves the name of its code.
  const bool has_file_setting = std::ranges::any_of(
      build.plan, [](const auto& entry) { return entry.first.layer == Layer::kFile; });
  const bool stands_alone =
      has_file_setting && build.machine_code != trials_.builder.baseline()->machine_code;
  return {printable(regions[region].local_unit + ':' + regions[region].symbol),
          build.codes[region] + (stands_alone ? build.codes.back() : "")};
}

void SweepSamples::take_in(const SweepCheckpoint& block) {
  for (const SweepCheckpoint::Sample& sample : block.samples)
    samples_[{sample.region, sample.code}].push_back({sample.cost, sample.reference});
}

void SweepSamples::add(const Block& block, const BlockCosts& costs) {
  const Costs& reference = costs.front().value();
  SweepCheckpoint stored;
  stored.metric = metric_name(trials_.workload.metric());
  for (std::size_t i = 0; i < block.size(); ++i) {
    const std::optional<Costs>& own = costs[i];
    for (std::size_t region = 0; own && region < own->regions.size(); ++region) {
      const auto [name, code] = key_of(region, *block[i]);
      stored.samples.push_back({name, code, trials_.runner.unit_cost() * own->regions[region],
                                trials_.runner.unit_cost() * reference.regions[region]});
    }
  }
  job_.store.add_checkpoint(job_.id, blocks_++, stored);
  take_in(stored);
}

const std::vector<SweepSamples::Sample>& SweepSamples::of(std::size_t region,
                                                          const Build& build) const {
  static const std::vector<Sample> none;
  const auto found = samples_.find(key_of(region, build));
  return found == samples_.end() ? none : found->second;
}

}  // namespace truecost
