// Compares two outputs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truecost {

/// It has no control characters but those that programs send to terminals.
bool is_text(std::string_view bytes);

/// Text as a terminal would leave it: what follows a carriage return overwrites its line.
std::string overwrite_lines(std::string_view text);

/// Where `actual` first differs, showing both; or nothing. In text, numbers may differ by the
/// fraction `tolerance`. `name` says what is compared, such as "standard output".
std::optional<std::string> first_difference(std::string_view name, std::string_view expected,
                                            std::string_view actual, double tolerance);

}  // namespace truecost
