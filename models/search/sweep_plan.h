// Packs the settings of one transform, for all hot functions, into few builds.
#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "models/search/environment.h"

namespace truecost {

struct SweepSubject {
  std::size_t region = 0;
  /// The function, with no knob.
  OverrideKey place;
  std::vector<Offer> offers;
};

/// A knob, with its match and no place, and a value.
using SweepSetting = std::pair<OverrideKey, int>;

struct SweepBuild {
  Plan plan;
  /// What the build shows, by region.
  std::map<std::size_t, SweepSetting> settings;
};

/// Whether the decisions of `transform` belong to the sweep of `swept`.
bool is_part_of(std::string_view transform, std::string_view swept);
bool steers(const OverrideKey& key, std::string_view swept);

/// The most telling builds come first. A setting that only a whole run can judge has a build to
/// itself, and is shown for the region `whole`.
std::vector<SweepBuild> plan_sweep(std::string_view transform,
                                   const std::vector<SweepSubject>& subjects, std::size_t whole);

}  // namespace truecost
