// Answers a compile's question from an exported file, as the daemon would from its store.
#pragma once

#include <filesystem>
#include "models/records/compile.h"

namespace truecost::wrapper {

/// Throws Error where the file pins another compiler, or another target than the request names.
PlanAnswer pinned_plan(const PlanSet& set, const PlanRequest& request,
                       const std::filesystem::path& file);

}  // namespace truecost::wrapper
