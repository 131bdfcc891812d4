#include "client/cli/report/csv_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <ranges>
#include <span>
#include <sstream>

#include "support/error.h"

namespace truecost {
namespace {

using Json = nlohmann::json;

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return value.dump();
  std::string text = value;
  // A spreadsheet would take it for a formula.
  if (text.find_first_of("=+-@\t\r\n") == text.find_first_not_of(' ') && !text.empty())
    text.insert(0, "'");
  return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

/// The innermost object that has it answers.
Json look_up(const std::vector<const Json*>& scopes, const std::string& column) {
  if (column == "job") return scopes.front()->at("id");
  const bool is_bound = column == "low" || column == "high";
  for (const Json* scope : std::views::reverse(scopes)) {
    const auto found = scope->find(is_bound ? "interval" : column);
    if (found != scope->end()) return is_bound ? found->at(column == "low" ? 0 : 1) : *found;
  }
  return nullptr;
}

void add_rows(const CsvTable& table, std::span<const std::string> path,
              std::vector<const Json*> scopes, std::string& text) {
  if (path.empty()) {
    for (const std::string& column : table.columns) text += cell(look_up(scopes, column)) + ',';
    text.replace(text.size() - 1, 1, "\r\n");
    return;
  }
  const auto next = scopes.back()->find(path.front());
  if (next == scopes.back()->end()) return;
  scopes.push_back(&*next);
  if (next->is_object()) add_rows(table, path.subspan(1), scopes, text);
  if (!next->is_array()) return;
  for (const Json& element : *next) {
    scopes.back() = &element;
    add_rows(table, path.subspan(1), scopes, text);
  }
}

}  // namespace

const CsvTable& CsvTable::named(const std::string& name) {
  static const std::vector<CsvTable> tables = {
      {"functions",
       {"tune", "functions"},
       {"job", "target", "compiler", "metric", "name", "symbol", "file", "line", "share", "llvm",
        "ours", "speedup", "bytes_before", "bytes_after"}},
      {"tunings",
       {"tune"},
       {"job", "created_unix_seconds", "directory", "target", "compiler", "metric", "accepted",
        "speedup", "low", "high", "pairs", "noise", "trials", "seconds", "verdict"}},
      {"steps", {"tune", "steps"}, {"job", "trials", "seconds", "speedup"}},
      {"rejected", {"rejected"}, {"job", "function", "setting", "speedup", "reason"}},
      {"sweep",
       {"sweep", "points"},
       {"job", "target", "transform", "metric", "function", "setting", "fired", "changed",
        "decision", "predicted_cost", "cost", "cost_low", "cost_high", "speedup", "low", "high"}},
      {"costs",
       {"calibrate", "models", "costs"},
       {"job", "target", "march", "metric", "knob", "op", "type", "form", "llvm_cost",
        "measured_cost", "measured"}},
      {"mispredictions",
       {"mispredictions"},
       {"job", "target", "function", "unit", "llvm", "better", "predicted", "measured",
        "time_lost"}}};
  const auto found = std::ranges::find(tables, name, &CsvTable::name);
  if (found != tables.end()) return *found;
  std::string names;
  for (const CsvTable& table : tables) names += (names.empty() ? "" : ", ") + table.name;
  throw Error("--table takes one of {}, not '{}'", names, name);
}

std::string CsvTable::heading() const { return fmt::format("{}\r\n", fmt::join(columns, ",")); }

std::string CsvTable::rows(const Json& job) const {
  std::string text;
  add_rows(*this, path, {&job}, text);
  return text;
}

}  // namespace truecost
