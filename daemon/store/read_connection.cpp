#include "daemon/store/read_connection.h"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>
#include <unistd.h>

#include <utility>

#include "daemon/store/schema.h"
#include "daemon/store/statements.h"
#include "support/private_home.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<SQLite::Database> connect(const fs::path& file, int flags) {
  const auto open = [&](const char* options) {
    std::string uri = "file:";
    for (const unsigned char byte : file.string()) uri += fmt::format("%{:02x}", byte);
    return std::make_unique<SQLite::Database>(
        uri + options, SQLite::OPEN_READONLY | SQLite::OPEN_URI | flags, kBusyMilliseconds);
  };
  // Reading in WAL mode makes two files beside the database, which a copy needs not, and a
  // read-only folder forbids.
  const fs::path log = file.string() + "-wal";
  const fs::path lock = Locations{.state = file.parent_path()}.lock();
  if (!fs::exists(log) && ::access(lock.c_str(), W_OK) != 0) return open("?immutable=1");
  auto database = open("");
  const int status = database->tryExec("PRAGMA schema_version");
  if (!lacks_room(status)) return database;
  // No writer can have the file open, or those two would be there.
  if (!fs::exists(log) || fs::is_empty(log)) return open("?immutable=1");
  // This keeps the log's index in memory.
  database = open("?vfs=unix-none");
  database->exec("PRAGMA locking_mode = EXCLUSIVE");
  return database;
}

}  // namespace

bool lacks_room(int status) {
  return status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_CANTOPEN;
}

std::unique_ptr<SQLite::Database> open_for_reading(const fs::path& file, bool for_several_threads) {
  const int flags = for_several_threads ? SQLite::OPEN_FULLMUTEX : SQLite::OPEN_NOMUTEX;
  auto database = connect(fs::canonical(file), flags);
  const int version = schema_version(*database, file, migrations());
  if (version == 0) throw Error("{} is empty; `truecost tune` fills it", file.string());
  if (std::cmp_equal(version, migrations().size())) return database;
  // Such a backup was open to others without its owner's choice.
  if (version < kFirstPrivateSchema) close_to_others(file);
  // One with no name is temporary.
  auto copy = std::make_unique<SQLite::Database>("", SQLite::OPEN_READWRITE | flags);
  SQLite::Backup(*copy, *database).executeStep();
  migrate(*copy, migrations());
  return copy;
}

}  // namespace truecost
