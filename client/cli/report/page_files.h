// The files that are built into every HTML report.
#pragma once

#include <string_view>

namespace truecost {

std::string_view page_style();
std::string_view page_script();
std::string_view chart_library();

}  // namespace truecost
