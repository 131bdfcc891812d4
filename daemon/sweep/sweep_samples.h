// A sweep's measurements, by region and code, which are stored block by block.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/trial/trials.h"

namespace truecost {

class SweepSamples {
 public:
  /// In the metric, with the baseline's cost in the same block.
  struct Sample {
    double cost = 0;
    double reference = 0;
  };

  /// Starts from those that the job stored before an interruption.
  SweepSamples(JobContext& job, const Trials& trials);

  /// The block's first build is the baseline.
  void add(const Block& block, const BlockCosts& costs);
  void forget() { samples_.clear(); }
  /// Of all builds that give the region this one's code.
  [[nodiscard]] const std::vector<Sample>& of(std::size_t region, const Build& build) const;

 private:
  using Key = std::pair<std::string, std::string>;

  [[nodiscard]] Key key_of(std::size_t region, const Build& build) const;
  void take_in(const SweepCheckpoint& block);

  JobContext& job_;
  const Trials& trials_;
  std::map<Key, std::vector<Sample>> samples_;
  std::int64_t blocks_ = 0;
};

}  // namespace truecost
