// Reads the TOML files that users write.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace truecost {

/// Throws Error for a file that cannot be read, or is larger than 16 MB.
std::string read_toml_text(const std::filesystem::path& file);

/// Throws Error, with file and line and then the `advice`, unless it is TOML.
toml::table parse_toml(const std::string& text, const std::filesystem::path& file,
                       std::string_view advice);

}  // namespace truecost
