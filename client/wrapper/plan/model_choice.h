// Which of the target's cost models a compile asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "support/locations.h"

namespace truecost::wrapper {

/// From TRUECOST_MODEL, or else from the nearest truecost.toml above the source or the current
/// folder. Nothing for no model, 0 for the one that is served, or else the job that made it.
/// Throws Error for a variable that makes no sense.
std::optional<std::int64_t> chosen_model(const std::filesystem::path& source,
                                         const Locations& locations);

}  // namespace truecost::wrapper
