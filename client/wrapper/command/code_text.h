// A source's text without what cannot change its code.
#pragma once

#include <string>
#include <string_view>

namespace truecost::wrapper {

/// Without comments and blank lines, and with one space for each run of them. Comments that are
/// directives stay.
std::string without_comments(std::string_view source, bool is_fortran);

}  // namespace truecost::wrapper
