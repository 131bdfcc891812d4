// Builds with a plan file, and finds the entries that the build does not apply.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/report/document.h"
#include "models/records/compile.h"
#include "support/process/process.h"

namespace truecost {

struct PlanFault {
  /// As in CompilePlans.
  std::string compiler;
  std::string flags;
  OverrideKey entry;
  std::string why;
  /// False where another build of the project may still use the entry.
  bool is_certain = true;
  /// False where the build may only have found its code up to date.
  bool was_compiled = true;
};

/// It compiles again what is up to date, as far as it must. Throws Error when the build fails.
std::vector<PlanFault> find_plan_faults(const PlanSet& set, const std::filesystem::path& file,
                                        const std::string& build, Surroundings surroundings);

void drop_entries(const std::vector<PlanFault>& faults, PlanSet& set);

/// One row for each function and cause.
Table fault_table(const std::vector<PlanFault>& faults);

}  // namespace truecost
