// Finds the truecost.toml that speaks for a source file.
#pragma once

#include <filesystem>
#include <vector>

namespace truecost {

/// Those in and above the folder, the nearest first, and then those of the current folder.
std::vector<std::filesystem::path> configs_around(const std::filesystem::path& folder);
std::vector<std::filesystem::path> configs_of_source(const std::filesystem::path& source);

}  // namespace truecost
