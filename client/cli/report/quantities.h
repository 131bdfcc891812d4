// Numbers as people type and read them. The parsers throw Error, naming `option`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace truecost {

/// In seconds, from such as "90s", "5m", "1.5h" or "1m30s". A bare number is seconds.
double parse_duration(std::string_view option, std::string_view text);
/// From 0 to below 1, from such as "2%" or "0.02".
double parse_fraction(std::string_view option, std::string_view text);
double parse_growth(std::string_view option, std::string_view text);
double parse_weight(std::string_view option, std::string_view text);
std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t least,
                          std::uint64_t most);

/// Such as "42s", "3m05s" or "1h20m".
std::string format_duration(double seconds);
std::string format_percent(double fraction);
/// Such as "1 trial" or "2 trials".
std::string format_count(std::uint64_t count, std::string_view noun);

}  // namespace truecost
