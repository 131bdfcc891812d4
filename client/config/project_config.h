// Finds the truecost.toml that speaks for a source file.
#pragma once

#include <filesystem>
#include <optional>

namespace truecost {

/// The nearest above the source, or else above the current folder.
std::optional<std::filesystem::path> project_config(const std::filesystem::path& source);

}  // namespace truecost
