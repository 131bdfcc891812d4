// Answers a compile's question from an exported file, as the daemon would from its store.
#pragma once

#include <truecost/v1/service.pb.h>

#include <filesystem>

namespace truecost::wrapper {

/// Throws Error where the file pins another compiler, or another target than the request names.
v1::GetPlanResponse pinned_plan(const v1::PlanSet& set, const v1::GetPlanRequest& request,
                                const std::filesystem::path& file);

}  // namespace truecost::wrapper
