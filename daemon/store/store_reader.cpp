#include "daemon/store/store_reader.h"

#include <SQLiteCpp/Statement.h>

#include "daemon/store/message_json.h"
#include "daemon/store/schema.h"
#include "models/error.h"

namespace truecost {

StoreReader::StoreReader(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) {
    throw Error("there is no database at {}; `truecost tune` makes one", file.string());
  }
  constexpr int kBusyMilliseconds = 5000;
  database_ =
      std::make_unique<SQLite::Database>(file.string(), SQLite::OPEN_READONLY, kBusyMilliseconds);
  if (schema_version(*database_, migrations()) == 0) {
    throw Error("{} is empty; `truecost tune` fills it", file.string());
  }
}

StoreReader::~StoreReader() = default;

std::vector<v1::Job> StoreReader::jobs() const {
  std::vector<v1::Job> all;
  SQLite::Statement query(*database_, "SELECT record FROM jobs ORDER BY id");
  while (query.executeStep()) parse_json(query.getColumn(0).getString(), all.emplace_back());
  return all;
}

std::map<std::string, int> StoreReader::trial_outcomes(std::int64_t job) const {
  SQLite::Statement query(
      *database_,
      "SELECT outcome, count(*) FROM trials WHERE job = ? AND outcome != 'baseline' GROUP BY 1");
  query.bind(1, job);
  std::map<std::string, int> counts;
  while (query.executeStep()) counts[query.getColumn(0).getString()] = query.getColumn(1).getInt();
  return counts;
}

}  // namespace truecost
