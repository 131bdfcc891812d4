// Lines up text in columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truecost {

using Row = std::vector<std::string>;

/// `alignment` has '<' or '>' for each column. A cell too long to line up pushes its row along.
std::string format_table(std::string_view alignment, const std::vector<Row>& rows,
                         std::string_view indent = "  ");

}  // namespace truecost
