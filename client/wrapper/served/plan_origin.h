// Which plan file a compile takes its plan from, if it takes none from a daemon.
#pragma once

#include <filesystem>
#include <vector>

#include "client/wrapper/command/compile.h"
#include "support/locations.h"

namespace truecost::wrapper {

struct PlanOrigin {
  /// Every truecost.toml that has a say, the nearest first.
  std::vector<std::filesystem::path> configs;
  /// The plan file that one of them names.
  std::filesystem::path committed;
  /// TRUECOST_PLAN, or else that one. Empty where a daemon has the plans.
  std::filesystem::path file;

  /// For a compile with a source. Throws Error for a broken truecost.toml that may name a plan.
  static PlanOrigin of(const Compile& compile, const Locations& locations);
};

}  // namespace truecost::wrapper
