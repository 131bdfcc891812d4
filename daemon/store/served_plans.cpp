#include "daemon/store/served_plans.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "daemon/store/statements.h"
#include "proto/marshal/message_json.h"
#include "proto/marshal/plan_messages.h"

namespace truecost {
namespace {

// Anyone may ask for any flags, so the keys are not bounded.
constexpr std::size_t kMostCachedBytes = std::size_t{32} << 20;
constexpr std::size_t kBytesForEachEntry = 256;

/// From a row of kOverrideColumns.
void read_row(sqlite3_stmt* row, v1::Override& entry) {
  const auto text = [row](int column) {
    const auto* start = static_cast<const char*>(sqlite3_column_blob(row, column));
    return std::string_view(start, sqlite3_column_bytes(row, column));
  };
  entry.set_layer(static_cast<v1::Layer>(sqlite3_column_int(row, 0)));
  *entry.mutable_unit() = text(1);
  *entry.mutable_function() = text(2);
  *entry.mutable_fingerprint() = text(3);
  *entry.mutable_site() = text(4);
  *entry.mutable_knob() = text(5);
  entry.clear_match();
  if (const auto part = text(6); !part.empty()) *entry.mutable_match()->mutable_transform() = part;
  if (const auto part = text(7); !part.empty()) *entry.mutable_match()->mutable_op() = part;
  if (const auto part = text(8); !part.empty()) *entry.mutable_match()->mutable_type() = part;
  entry.set_fp_as_flags_allow(sqlite3_column_int(row, 9) != 0);
  entry.set_value(sqlite3_column_int(row, 10));
}

ServedPlans::Files files_of(const v1::Compile& compile) {
  ServedPlans::Files files;
  for (const v1::Source& source : compile.sources()) {
    if (!source.unit().empty()) files[source.unit()].insert(source.digest());
  }
  return files;
}

}  // namespace

struct ServedPlans::Connection {
  explicit Connection(const std::filesystem::path& file)
      : database(file.string(), SQLite::OPEN_READONLY | SQLite::OPEN_NOMUTEX, kBusyMilliseconds) {
    database.exec("PRAGMA cache_size = -49152");  // 48 MB
    const std::string sql = fmt::format(
        "SELECT {} FROM overrides WHERE replaced_by IS NULL AND "
        "target = ? AND compiler = ? AND flags = ? AND unit = ?",
        kOverrideColumns);
    database.check(sqlite3_prepare_v2(database.getHandle(), sql.c_str(), -1, &overrides, nullptr));
  }
  ~Connection() { sqlite3_finalize(overrides); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  SQLite::Database database;
  // Every compile runs this, so it does without the wrapper's allocations for each column.
  sqlite3_stmt* overrides = nullptr;
  /// Holds one override, and keeps its strings' memory from row to row.
  v1::Plan row;
};

ServedPlans::ServedPlans(const std::filesystem::path& database)
    : connection_(std::make_unique<Connection>(database)) {
  connection_->row.add_overrides();
}

ServedPlans::~ServedPlans() = default;

// Messages in a row read as their merger, so a plan can be put together as bytes.
void ServedPlans::add_overrides(const std::string& target, const v1::Compile& compile,
                                const Files& files, std::string& plan,
                                std::set<std::string>& stale) {
  sqlite3_stmt* query = connection_->overrides;
  v1::Override& entry = *connection_->row.mutable_overrides(0);
  const std::string flags = flags_of(compile);
  for (const auto& [unit, digests] : files) {
    sqlite3_reset(query);
    for (int place = 1; const std::string* text : {&target, &compile.compiler(), &flags, &unit})
      sqlite3_bind_text64(query, place++, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
    int status = SQLITE_OK;
    while ((status = sqlite3_step(query)) == SQLITE_ROW) {
      read_row(query, entry);
      if (entry.layer() != v1::LAYER_FILE || digests.contains(entry.fingerprint())) {
        connection_->row.AppendToString(&plan);
      } else {
        stale.insert(entry.fingerprint());
      }
    }
    if (status != SQLITE_DONE) connection_->database.check(status);
  }
}

Plan ServedPlans::read_model(const std::string& target, const v1::Compile& compile) {
  if (compile.without_model()) return {};
  const std::int64_t version = compile.model_version();
  auto query = prepare(connection_->database,
                       "SELECT plan FROM models "
                       "WHERE iif(?1 = 0, served AND target = ?2 AND llvm_version = ?3, job = ?1)",
                       version, target, llvm_version_of(compile.compiler()));
  Plan plan;
  while (query.executeStep()) {
    v1::Plan message;
    parse_json(query.getColumn(0).getString(), message);
    plan.merge(from_message(message));
  }
  if (plan.empty() && version != 0) {
    throw Error("TRUECOST_MODEL names job {}, which made no model; see `truecost jobs`", version);
  }
  return plan;
}

Plan ServedPlans::plan(const std::string& target, const v1::Compile& compile) {
  Files files = files_of(compile);
  files[""] = {""};
  std::string bytes = to_message(Plan()).SerializeAsString();
  std::set<std::string> stale;
  const Lock lock(mutex_);
  add_overrides(target, compile, files, bytes, stale);
  v1::Plan found;
  found.ParseFromString(bytes);
  return from_message(found);
}

Plan ServedPlans::model(const std::string& target, const v1::Compile& compile) {
  const Lock lock(mutex_);
  return read_model(target, compile);
}

const std::string& ServedPlans::common_part(const std::string& target, const v1::Compile& compile) {
  const std::string key = fmt::format(
      "{} {} {} {} {}{}{}", compile.without_model(), compile.model_version(), target.size(),
      compile.compiler().size(), target, compile.compiler(), flags_of(compile));
  if (const auto known = common_parts_.find(key); known != common_parts_.end())
    return known->second;
  std::string bytes = to_message(read_model(target, compile)).SerializeAsString();
  std::set<std::string> stale;
  // Templates and inline functions belong to no one file.
  add_overrides(target, compile, {{"", {""}}}, bytes, stale);
  if (cached_bytes_ > kMostCachedBytes) {
    common_parts_.clear();
    cached_bytes_ = 0;
  }
  cached_bytes_ += kBytesForEachEntry + key.size() + bytes.size();
  return common_parts_[key] = std::move(bytes);
}

void ServedPlans::answer(const std::string& target, const v1::Compile& compile,
                         v1::GetPlanResponse& response) {
  const Files files = files_of(compile);
  std::string& plan =
      *v1::GetPlanResponse::GetReflection()->MutableUnknownFields(&response)->AddLengthDelimited(
          v1::GetPlanResponse::kPlanFieldNumber);
  std::set<std::string> stale;
  const Lock lock(mutex_);
  plan = common_part(target, compile);
  add_overrides(target, compile, files, plan, stale);
  response.mutable_stale_fingerprints()->Add(stale.begin(), stale.end());
}

v1::ListOverridesResponse ServedPlans::list(const std::string& target, const v1::Page& page) {
  const PageRange range(page);
  const Lock lock(mutex_);
  auto query =
      prepare(connection_->database,
              fmt::format("SELECT {}, job, compiler, flags, rowid FROM overrides NOT INDEXED "
                          "WHERE rowid > ? AND replaced_by IS NULL AND target = ? "
                          "ORDER BY rowid",
                          kOverrideColumns),
              range.after, target);
  v1::ListOverridesResponse response;
  for (std::int64_t last = 0; query.executeStep(); last = query.getColumn("rowid").getInt64()) {
    if (response.entries_size() == range.size) {
      response.set_next_page_token(std::to_string(last));
      break;
    }
    v1::ListOverridesResponse::Entry& entry = *response.add_entries();
    const auto [key, value] = read_override(query);
    *entry.mutable_override() = to_message(key, value);
    entry.set_job_id(query.getColumn("job").getInt64());
    entry.set_compiler(query.getColumn("compiler").getString());
    entry.set_flags(query.getColumn("flags").getString());
  }
  return response;
}

void ServedPlans::forget() {
  const Lock lock(mutex_);
  common_parts_.clear();
  cached_bytes_ = 0;
}

}  // namespace truecost
