// Makes a program's output fit for a message: valid UTF-8 that cannot steer a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace truecost {

/// Keeps tabs and newlines; other control characters and invalid bytes become \xNN.
std::string printable(std::string_view bytes);

/// The last lines, printable, without the final newline.
std::string printable_end(std::string_view bytes, std::size_t max_bytes = 1500);

/// Each line indented, which marks it as a command's own words. Those are shown and never stored.
std::string as_quote(std::string_view lines);

}  // namespace truecost
