// The lists in a job's JSON as tables for a spreadsheet.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace truecost {

struct CsvTable {
  std::string name;
  /// The keys that lead to its rows.
  std::vector<std::string> path;
  /// Keys of a row, or of what holds it.
  std::vector<std::string> columns;

  /// Throws Error, with the names, for an unknown one.
  static const CsvTable& named(const std::string& name);

  [[nodiscard]] std::string heading() const;
  [[nodiscard]] std::string rows(const nlohmann::json& job) const;
};

}  // namespace truecost
