// Where a workload's time goes, in terms of the functions that we compiled.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <functional>
#include "daemon/build/compile_unit.h"
#include "daemon/build/snapshot.h"
#include "models/records/measurement.h"

namespace truecost {

struct CommandRun {
  Measurement measurement;
  /// In the metric; lower is better.
  double cost = 0;
};
/// One for each timed command.
using WorkloadRun = std::vector<CommandRun>;

/// A hot function.
struct Region {
  std::filesystem::path image;
  std::string symbol;
  /// Tells a local symbol from others of its name; see Symbol::unit.
  std::string local_unit;
  /// Every compile that the linker may have taken it from.
  std::vector<CompileUnit*> copies;
  double share = 0;
};

class Profile {
 public:
  /// From sampled runs of `snapshot`, whose commands have these weights.
  Profile(const Snapshot& snapshot, const std::vector<WorkloadRun>& runs,
          const std::vector<double>& weights, std::map<CompileKey, CompileUnit>& units);

  /// Hottest first.
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  /// Of the time, the share in functions that the plugin saw, hot or not.
  [[nodiscard]] double our_share() const { return our_share_; }
  /// The share in the snapshot's other functions, whose objects may have been up to date.
  [[nodiscard]] double unknown_share() const { return unknown_share_; }

  /// The rest, by the name of its file, which is empty for code in none.
  [[nodiscard]] const std::map<std::string, double>& foreign_shares() const {
    return foreign_shares_;
  }
  /// Of the CPU time. It is not sampled, so the other shares leave it out.
  [[nodiscard]] double kernel_share() const { return kernel_share_; }

  /// Calls `visit(region, file offset, samples)` for the samples that fell in a region.
  void attribute(const Snapshot& snapshot, const Measurement& run,
                 const std::function<void(std::size_t, std::uint64_t, std::uint32_t)>& visit) const;

 private:
  void keep_hot(std::vector<Region> sampled, double least_share);

  std::vector<Region> regions_;
  std::map<std::tuple<std::filesystem::path, std::string, std::string>, std::size_t> index_;
  double our_share_ = 0;
  double unknown_share_ = 0;
  std::map<std::string, double> foreign_shares_;
  double kernel_share_ = 0;
};

/// The region's logs among those of a compile that holds a copy of it.
std::vector<const FunctionLog*> logs_of(const Region& region, const std::vector<UnitLog>& logs);

}  // namespace truecost
