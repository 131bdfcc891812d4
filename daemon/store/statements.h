// What the store's files share.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/VariadicBind.h>

#include <mutex>
#include <string>

#include "models/plan.h"

namespace truecost {

inline constexpr int kBusyMilliseconds = 5000;

using Lock = std::scoped_lock<std::mutex>;

inline constexpr std::string_view kOverrideColumns =
    "layer, unit, function, fingerprint, site, knob, match_transform, match_op, match_type, "
    "fp_as_flags_allow, value";

/// From a row that starts with kOverrideColumns.
inline std::pair<Lever, int> read_override(const SQLite::Statement& row) {
  const auto text = [&](int column) { return row.getColumn(column).getString(); };
  return {{.layer = static_cast<Layer>(row.getColumn(0).getInt()),
           .unit = text(1),
           .function = text(2),
           .fingerprint = text(3),
           .site = text(4),
           .knob = text(5),
           .match = {.transform = text(6), .op = text(7), .type = text(8)},
           .fp_as_flags_allow = row.getColumn(9).getInt() != 0},
          row.getColumn(10).getInt()};
}

template <typename... Values>
SQLite::Statement prepare(const SQLite::Database& database, const std::string& sql,
                          const Values&... values) {
  SQLite::Statement statement(database, sql);
  if constexpr (sizeof...(values) > 0) SQLite::bind(statement, values...);
  return statement;
}

}  // namespace truecost
