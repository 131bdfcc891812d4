// Reads the files that users write.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace truecost {

/// Throws Error for a file that cannot be read or is larger than 16 MB.
std::string read_text(const std::filesystem::path& file);

/// Throws Error, with the line, for a file's text that is past the limits; and with the `advice`
/// too, for one that is no TOML.
toml::table parse_toml(const std::string& text, const std::filesystem::path& file,
                       std::string_view advice);
/// Both in one.
toml::table read_toml(const std::filesystem::path& file, std::string_view advice);

}  // namespace truecost
