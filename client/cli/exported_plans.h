// Takes a folder's plans out of the store, and puts them into a plan file.
#pragma once

#include <filesystem>
#include <optional>

#include "client/config/plan_merge.h"
#include "daemon/store/store_reader.h"

namespace truecost {

struct ExportedPlans {
  PlanSet served;
  /// What the same projects have had and no longer do, as `withdrawn`, job by job.
  PlanSet retired;
  /// Served overrides that are left out, since they are for other versions of LLVM.
  std::size_t older = 0;
};

/// Unless `all`, only those of this folder's projects. With no version of LLVM it takes that of the
/// latest plan, and leaves it empty if there has been none.
ExportedPlans stored_plans(const StoreReader& store, const std::string& target,
                           const std::string& llvm_version, bool all);

/// A file does not tell projects apart, so where two have plans for the same code it takes the
/// later.
MergedPlans as_one_file(const PlanSet& set);

/// Nothing for a file that is missing or empty. Throws Error for one that cannot be added to.
std::optional<PlanSet> plans_in(const std::filesystem::path& file);
/// Throws Error where the file holds plans for another.
void require_target(const PlanSet& set, const std::filesystem::path& file,
                    const std::string& target);

/// Returns whether that changed the file, on whose date objects depend.
bool write_plan_file(const std::filesystem::path& file, const PlanSet& set);

/// On standard error, unless there are no lines.
void list_lines(std::string_view title, const std::vector<std::string>& lines);

}  // namespace truecost
