// Reads the TOML files that users write.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string_view>

namespace truecost {

/// Throws Error for a file that cannot be read or is larger than 16 MB, and, with its line and then
/// the `advice`, for one that is no TOML.
toml::table read_toml(const std::filesystem::path& file, std::string_view advice);

}  // namespace truecost
