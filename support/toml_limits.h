// toml++ recurses once for each level of tables, and searches all tables for each header or dotted
// key. So a file is measured before it is parsed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace truecost {

inline constexpr std::size_t kMostTomlBytes = std::size_t{16} << 20;

/// Throws Error, with `file`, the line and the limit, for text that is too deep or holds too much.
/// Whether it is TOML at all is left to the parser.
void check_toml_limits(std::string_view text, const std::string& file);

}  // namespace truecost
