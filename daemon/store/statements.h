// What the store's files share.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/VariadicBind.h>

#include <mutex>
#include <string>

#include "models/records/compile.h"
#include "models/records/stored_override.h"
#include "support/error.h"

namespace truecost {

inline constexpr int kBusyMilliseconds = 5000;

using Lock = std::scoped_lock<std::mutex>;

inline constexpr std::string_view kOverrideColumns =
    "layer, unit, function, fingerprint, site, knob, match_transform, match_op, match_type, "
    "fp_as_flags_allow, value, counts";

/// A text that changes with anything that is served. The time of the latest change tells this store
/// from any other.
inline constexpr const char* kGeneration = R"sql(
  SELECT json_array(
    (SELECT group_concat(job) FROM rollbacks), (SELECT count(*) FROM models),
    (SELECT max(id) FROM overrides), (SELECT count(*) FROM replacements), (SELECT count(*) FROM marks),
    (SELECT json_array(id, created) FROM jobs WHERE id = (
      SELECT max(job) FROM (SELECT job FROM overrides UNION ALL SELECT job FROM models))))
    || ifnull((SELECT group_concat(DISTINCT unit) FROM overrides WHERE served), ''))sql";

/// From a row that starts with kOverrideColumns.
inline Plan::value_type read_override(const SQLite::Statement& row) {
  const auto text = [&](int column) { return row.getColumn(column).getString(); };
  return {{.layer = static_cast<Layer>(row.getColumn(0).getInt()),
           .unit = text(1),
           .function = text(2),
           .fingerprint = text(3),
           .site = text(4),
           .knob = knob_named(text(5)),
           .match = {.transform = text(6), .op = text(7), .type = text(8)},
           .fp_as_flags_allow = row.getColumn(9).getInt() != 0,
           .counts = text(11)},
          row.getColumn(10).getInt()};
}

inline void bind_bytes(SQLite::Statement& statement, int place, const std::string& bytes) {
  statement.bind(place, bytes.data(), static_cast<int>(bytes.size()));
}

/// While it lives, commits wait for no disk. The next one that does makes them last too.
class Unflushed {
 public:
  explicit Unflushed(SQLite::Database& database) : database_(database) {
    database_.exec("PRAGMA synchronous = NORMAL");
  }
  ~Unflushed() { database_.tryExec("PRAGMA synchronous = FULL"); }
  Unflushed(const Unflushed&) = delete;
  Unflushed& operator=(const Unflushed&) = delete;

 private:
  SQLite::Database& database_;
};

/// On a connection of its own, since the store's would make the copy in memory. With no room for a
/// copy, the freed pages are used again later.
inline void compact(const std::string& file) {
  SQLite::Database(file, SQLite::OPEN_READWRITE, kBusyMilliseconds)
      .tryExec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

template <typename... Values>
SQLite::Statement prepare(const SQLite::Database& database, const std::string& sql,
                          const Values&... values) {
  SQLite::Statement statement(database, sql);
  if constexpr (sizeof...(values) > 0) SQLite::bind(statement, values...);
  return statement;
}

/// `condition` is what follows WHERE.
template <typename... Values>
std::vector<StoredOverride> overrides_where(const SQLite::Database& database,
                                            std::string_view condition, const Values&... values) {
  auto rows = prepare(database,
                      fmt::format("SELECT {}, id, job, project, target, compiler, flags, "
                                  "definitions, served FROM overrides WHERE {}",
                                  kOverrideColumns, condition),
                      values...);
  std::vector<StoredOverride> all;
  while (rows.executeStep()) {
    const auto text = [&](int column) { return rows.getColumn(column).getString(); };
    const auto [key, value] = read_override(rows);
    all.push_back({{key, value},
                   rows.getColumn(12).getInt64(),
                   rows.getColumn(13).getInt64(),
                   text(14),
                   text(15),
                   text(16),
                   text(17),
                   text(18),
                   rows.getColumn(19).getInt() != 0});
  }
  return all;
}

/// 0 where the query gives no row, or NULL.
inline std::int64_t number_from(SQLite::Statement query) {
  return query.executeStep() ? query.getColumn(0).getInt64() : 0;
}

}  // namespace truecost
