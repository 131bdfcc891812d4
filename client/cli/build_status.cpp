#include "client/cli/build_status.h"

#include <fmt/format.h>

#include <iostream>
#include <set>

#include "client/cli/report/document.h"
#include "client/config/plan_file.h"
#include "client/ledger/ledger.h"
#include "daemon/store/store_reader.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/printable.h"

namespace truecost {
namespace {

constexpr std::size_t kMostListed = 50;

using Row = std::vector<std::string>;

std::string section(std::string_view title, std::string_view alignment, std::vector<Row> rows) {
  if (rows.empty()) return "";
  const std::size_t count = rows.size();
  rows.resize(std::min(count, kMostListed));
  Table table{.kinds = std::string(alignment)};
  for (const Row& row : rows) table.rows.emplace_back(row.begin(), row.end());
  return fmt::format(
      "\n{}\n{}{}", title, to_text({table}),
      count > kMostListed ? fmt::format("  and {} more\n", count - kMostListed) : "");
}

std::vector<Row> counts(const Ledger& ledger) {
  std::vector<Row> rows;
  for (const auto& [outcome, count] : ledger.counts()) {
    const bool tuned = outcome == Ledger::kTuned || outcome == Ledger::kLeftOut;
    rows.insert(tuned ? rows.begin() : rows.end(),
                Row{std::to_string(count), tuned ? outcome : "passed through: " + outcome});
  }
  return rows;
}

std::vector<OverrideKey> entries_in_force(const Ledger& ledger, const Locations& locations) {
  std::vector<OverrideKey> keys;
  for (const std::filesystem::path& file : ledger.plan_files()) {
    try {
      const PlanSet set = read_plan_file(file);
      for (const CompilePlans& plans : set.compiles) {
        for (const auto& [key, value] : plans.plan) keys.push_back(key);
      }
    } catch (const Error& mistake) {
      std::cerr << "truecost: warning: " << printable(mistake.what()) << '\n';
    }
  }
  std::error_code missing;
  if (std::filesystem::file_size(locations.database(), missing) == 0 || missing) return keys;
  for (const StoredOverride& each : StoreReader(locations.database()).overrides()) {
    if (each.served) keys.push_back(each);
  }
  return keys;
}

Row place_of(const OverrideKey& key) {
  return {key.unit.empty() ? "any file" : key.unit,
          key.function.empty() ? "the whole file" : demangle(key.function)};
}

}  // namespace

std::string build_status(const Locations& locations) {
  const Ledger ledger(locations.state);
  std::vector<Row> objects;
  for (const std::filesystem::path& output : ledger.stale_outputs()) objects.push_back({output});
  std::set<Row> stale;
  std::set<Row> unsafe;
  for (const OverrideKey& key : entries_in_force(ledger, locations)) {
    Row row = place_of(key);
    if (ledger.is_stale(key.fingerprint)) {
      stale.insert(std::move(row));
    } else if (ledger.is_unsafe(key)) {
      row.emplace_back(key.knob->name);
      unsafe.insert(std::move(row));
    }
  }
  return printable(
      section("Commands that went through truecost-cc:", "><", counts(ledger)) +
      section("Stale entries, whose code or flags have changed; tune again:", "<<",
              {stale.begin(), stale.end()}) +
      section("Entries that are not applied, since they are not shown to be safe; tune again:",
              "<<<", {unsafe.begin(), unsafe.end()}) +
      section("Stale objects, with no dependency file to tell of their new plan; "
              "remove them and build:",
              "<", std::move(objects)));
}

}  // namespace truecost
