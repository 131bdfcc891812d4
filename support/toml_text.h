// Reads the files that users write.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace truecost {

/// Throws Error for a file that cannot be read or is larger than 16 MB.
std::string read_text(const std::filesystem::path& file);

/// Also throws Error, with the line, for a file past the limits; and with the `advice` too, for one
/// that is no TOML.
toml::table read_toml(const std::filesystem::path& file, std::string_view advice);

}  // namespace truecost
