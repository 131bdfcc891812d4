#include "daemon/profile/profile.h"

#include <algorithm>
#include <utility>

namespace truecost {
namespace {

namespace fs = std::filesystem;

// A file is compiled again in every trial, so it must hold more of the time than a function,
// which rides along for free.
constexpr double kLeastFileShare = 0.02;
constexpr double kLeastFunctionShare = 0.002;
// In a long run a function with less than that can still be measured.
constexpr double kFewestSamples = 6;
constexpr std::size_t kMostRegions = 512;

/// Keeps those that are `preferred`, if any is.
template <typename Predicate>
void narrow(std::vector<CompileUnit*>& copies, Predicate preferred) {
  if (std::ranges::any_of(copies, preferred)) std::erase_if(copies, std::not_fn(preferred));
}

std::vector<CompileUnit*> copies_of(const Symbol& symbol, const fs::path& image,
                                    std::map<CompileKey, CompileUnit>& units) {
  std::vector<CompileUnit*> copies;
  for (auto& [key, unit] : units) {
    if (unit.defines(symbol.name)) copies.push_back(&unit);
  }
  narrow(copies, [&](const CompileUnit* unit) { return unit->has_source(symbol.unit); });
  narrow(copies, [&](const CompileUnit* unit) { return !unit->keeps_to_itself(symbol.name); });
  narrow(copies, [&](const CompileUnit* unit) { return unit->outputs().contains(image); });
  return copies;
}

}  // namespace

Profile::Profile(const Snapshot& snapshot, const std::vector<WorkloadRun>& runs,
                 const std::vector<double>& weights, std::map<CompileKey, CompileUnit>& units) {
  std::map<std::pair<fs::path, std::vector<const Symbol*>>, double> shares;
  double least_share = kLeastFunctionShare;
  for (const WorkloadRun& run : runs) {
    for (std::size_t command = 0; command < run.size(); ++command) {
      const Measurement& measured = run[command].measurement;
      const double per_sample =
          weights[command] / static_cast<double>(measured.total_samples * runs.size());
      least_share = std::min(least_share, kFewestSamples * per_sample);
      const double sampled = static_cast<double>(measured.total_samples) * measured.sample_period /
                             measured.task_clock;
      kernel_share_ +=
          weights[command] * std::max(0.0, 1 - sampled) / static_cast<double>(runs.size());
      std::uint64_t in_no_file = measured.total_samples;
      for (const MappedFile& file : measured.files) {
        const auto image = snapshot.images().find(file.path);
        for (const auto& [offset, samples] : file.samples) {
          in_no_file -= samples;
          (image == snapshot.images().end()
               ? foreign_shares_[file.path.filename()]
               : shares[{file.path, image->second.functions_at(offset)}]) += per_sample * samples;
        }
      }
      if (in_no_file > 0) foreign_shares_[""] += per_sample * static_cast<double>(in_no_file);
    }
  }

  std::vector<Region> sampled;
  for (const auto& [place, share] : shares) {
    Region region{.image = place.first, .share = share};
    for (const Symbol* alias : place.second) {
      if (!region.copies.empty()) break;
      region.symbol = alias->name;
      region.local_unit = alias->unit;
      region.copies = copies_of(*alias, region.image, units);
    }
    (region.copies.empty() ? unknown_share_ : our_share_) += share;
    if (region.copies.empty()) {
      foreign_shares_[region.image.filename()] += share;
    } else {
      sampled.push_back(std::move(region));
    }
  }
  keep_hot(std::move(sampled), least_share);
}

void Profile::keep_hot(std::vector<Region> sampled, double least_share) {
  std::map<const CompileUnit*, double> file_shares;
  double hottest_file = 0;
  for (const Region& region : sampled) {
    hottest_file = std::max(hottest_file, file_shares[region.copies.front()] += region.share);
  }
  // Where the time is spread thinly over many files, none of them stands out as cold.
  const double least_file_share = std::min(kLeastFileShare, hottest_file / 8);
  std::ranges::sort(sampled, [](const Region& one, const Region& other) {
    return std::tie(other.share, one.symbol) < std::tie(one.share, other.symbol);
  });
  for (Region& region : sampled) {
    if (region.share < least_share || regions_.size() == kMostRegions) break;
    if (file_shares[region.copies.front()] < least_file_share) continue;
    const auto [place, added] =
        index_.try_emplace({region.image, region.symbol, region.local_unit}, regions_.size());
    if (added) {
      regions_.push_back(std::move(region));
    } else {
      // Local functions of one name, in files of one name, share their plan.
      regions_[place->second].share += region.share;
    }
  }
}

void Profile::attribute(
    const Snapshot& snapshot, const Measurement& run,
    const std::function<void(std::size_t, std::uint64_t, std::uint32_t)>& visit) const {
  for (const MappedFile& file : run.files) {
    const auto image = snapshot.images().find(file.path);
    if (image == snapshot.images().end()) continue;
    std::vector<const Symbol*> function;
    auto region = index_.end();
    for (const auto& [offset, samples] : file.samples) {
      if (auto aliases = image->second.functions_at(offset); aliases != function) {
        function = std::move(aliases);
        region = index_.end();
        for (const Symbol* alias : function) {
          if (region == index_.end()) region = index_.find({file.path, alias->name, alias->unit});
        }
      }
      if (region != index_.end()) visit(region->second, offset, samples);
    }
  }
}

std::vector<const FunctionLog*> logs_of(const Region& region, const std::vector<UnitLog>& logs) {
  const auto is_its_file = [&](const UnitLog& log) {
    return fs::path(log.source).filename() == region.local_unit;
  };
  const bool file_known = std::ranges::any_of(logs, is_its_file);
  std::vector<const FunctionLog*> found;
  for (const UnitLog& log : logs) {
    if (file_known && !is_its_file(log)) continue;
    for (const FunctionLog& function : log.functions) {
      if (function.name == region.symbol) found.push_back(&function);
    }
  }
  return found;
}

}  // namespace truecost
