#include "daemon/store/store_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "daemon/store/read_connection.h"
#include "daemon/store/rows.h"
#include "daemon/store/statements.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// False for a copy, of which that cannot be known.
bool has_lost_its_daemon(const fs::path& file) {
  const Locations around{.state = file.parent_path()};
  return file == around.database() && is_unlocked(around.lock());
}

}  // namespace

StoreReader::StoreReader(const fs::path& file) : file_(file) {
  if (!fs::is_regular_file(file)) {
    throw Error("there is no database at {}; `truecost tune` makes one", file.string());
  }
  if (::access(file.c_str(), R_OK) != 0)
    throw Error("{} may not be read by this user", file.string());
  database_ = open_for_reading(file, /*for_several_threads=*/true);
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
      AND ?2 IN ('', target)
      AND (?3 = '' OR instr(' ' || compiler || ' ', ' ' || ?3 || ' '))
      AND (?4 = '' OR instr(directory || '/', ?5) = 1 OR instr(directory || '/', '/' || ?4 || '/'))
    ORDER BY id)sql",
                       filter.job, filter.target, filter.compiler, filter.project, folder);
  std::vector<std::int64_t> ids;
  while (query.executeStep()) ids.push_back(query.getColumn(0).getInt64());
  return ids;
}

Job StoreReader::job(std::int64_t id) const {
  Job found = read_job_row(*database_, id);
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
