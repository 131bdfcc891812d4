#include "daemon/store/store_reader.h"

#include <SQLiteCpp/Backup.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "daemon/store/schema.h"
#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/private_home.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

// Reading in WAL mode makes two files beside the database, which a copy needs not, and a read-only
// folder forbids.
std::string uri_for_reading(const fs::path& file) {
  const fs::path whole = fs::canonical(file);
  std::string uri = "file:";
  for (const unsigned char byte : whole.string()) uri += fmt::format("%{:02x}", byte);
  const fs::path lock = Locations{.state = whole.parent_path()}.lock();
  const bool may_change = fs::exists(whole.string() + "-wal") || ::access(lock.c_str(), W_OK) == 0;
  return may_change ? uri : uri + "?immutable=1";
}

/// False for a copy, of which that cannot be known.
bool has_lost_its_daemon(const fs::path& file) {
  const Locations around{.state = file.parent_path()};
  if (file != around.database()) return false;
  const Descriptor lock(::open(around.lock().c_str(), O_RDONLY | O_CLOEXEC));
  struct flock holder{.l_type = F_RDLCK};
  return lock && ::fcntl(lock.get(), F_OFD_GETLK, &holder) == 0 && holder.l_type == F_UNLCK;
}

}  // namespace

StoreReader::StoreReader(const fs::path& file) : file_(file) {
  if (!fs::is_regular_file(file)) {
    throw Error("there is no database at {}; `truecost tune` makes one", file.string());
  }
  if (::access(file.c_str(), R_OK) != 0)
    throw Error("{} may not be read by this user", file.string());
  database_ = std::make_unique<SQLite::Database>(
      uri_for_reading(file), SQLite::OPEN_READONLY | SQLite::OPEN_URI | SQLite::OPEN_FULLMUTEX,
      kBusyMilliseconds);
  const int version = schema_version(*database_, file, migrations());
  if (version == 0) throw Error("{} is empty; `truecost tune` fills it", file.string());
  if (std::cmp_equal(version, migrations().size())) return;
  // Such a backup was open to others without its owner's choice.
  if (version < kFirstPrivateSchema) close_to_others(file);
  // One with no name is temporary.
  auto copy =
      std::make_unique<SQLite::Database>("", SQLite::OPEN_READWRITE | SQLite::OPEN_FULLMUTEX);
  SQLite::Backup(*copy, *database_).executeStep();
  migrate(*copy, migrations());
  database_ = std::move(copy);
}

StoreReader::~StoreReader() = default;

void StoreReader::copy_to(const fs::path& file) const {
  if (fs::exists(file)) throw Error("{} exists; name a new file", file.string());
  // So that no half-written backup ever has the name.
  const fs::path draft = fmt::format("{}.{}", fs::absolute(file).string(), ::getpid());
  if (!Descriptor(::open(draft.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)))
    throw Error("cannot write {}: {}", file.string(), describe_errno());
  try {
    prepare(*database_, "VACUUM INTO ?", draft.string()).exec();
  } catch (const SQLite::Exception& failure) {
    ::unlink(draft.c_str());
    throw Error("cannot write {}: {}", file.string(), failure.what());
  }
  fs::rename(draft, file);
}

std::vector<std::int64_t> StoreReader::job_ids(const JobFilter& filter) const {
  const std::string folder =
      filter.project.empty() ? ""
                             : (fs::weakly_canonical(fs::absolute(filter.project)) / "").string();
  auto query = prepare(*database_, R"sql(
    SELECT id FROM jobs WHERE ?1 IN (0, id)
      AND (?2 = '' OR record ->> 'target' = ?2)
      AND (?3 = '' OR instr(' ' || ifnull(record ->> 'compiler', record ->> '$.tune.compiler') || ' ', ' ' || ?3 || ' '))
      AND (?4 = '' OR instr(record ->> 'directory' || '/', ?5) = 1
                   OR instr(record ->> 'directory' || '/', '/' || ?4 || '/'))
    ORDER BY id)sql",
                       filter.job, filter.target, filter.compiler, filter.project, folder);
  std::vector<std::int64_t> ids;
  while (query.executeStep()) ids.push_back(query.getColumn(0).getInt64());
  return ids;
}

Job StoreReader::job(std::int64_t id) const {
  auto query = prepare(
      *database_, "SELECT message, iif(message IS NULL, record, '') FROM jobs WHERE id = ?", id);
  if (!query.executeStep()) throw Error("there is no job {}; see `truecost jobs`", id);
  Job found;
  try {
    found = query.isColumnNull(0) ? from_json<Job>(query.getColumn(1).getString())
                                  : from_bytes<Job>(query.getColumn(0).getString());
  } catch (const Error& cause) {
    throw Error("the record of job {} is damaged: {}", id, cause.what());
  }
  found.id = id;
  // A daemon that was killed had no chance to write this down.
  if (found.is_active() && has_lost_its_daemon(file_)) found.state = JobState::kInterrupted;
  return found;
}

std::vector<Job> StoreReader::jobs() const {
  std::vector<Job> all;
  for (const std::int64_t id : job_ids({})) all.push_back(job(id));
  return all;
}

}  // namespace truecost
