#include "client/cli/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace truecost {

std::string format_table(std::string_view alignment, const std::vector<Row>& rows,
                         std::string_view indent) {
  constexpr std::size_t kWidest = 50;
  std::vector<std::size_t> widths(alignment.size(), 1);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t size = row[column].size();
      if (size <= kWidest) widths.at(column) = std::max(widths.at(column), size);
    }
  }
  std::string table;
  for (const Row& row : rows) {
    table += indent;
    for (std::size_t column = 0; column < row.size(); ++column) {
      table += alignment[column] == '>' ? fmt::format("{:>{}}  ", row[column], widths[column])
                                        : fmt::format("{:<{}}  ", row[column], widths[column]);
    }
    table.erase(table.find_last_not_of(' ') + 1) += '\n';
  }
  return table;
}

}  // namespace truecost
