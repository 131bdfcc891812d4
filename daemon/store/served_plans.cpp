#include "daemon/store/served_plans.h"

#include <fmt/format.h>

#include "daemon/store/message_json.h"
#include "daemon/store/plan_messages.h"
#include "daemon/store/statements.h"

namespace truecost {
namespace {

// Anyone may ask for any flags, so the keys are not bounded.
constexpr std::size_t kMostCachedBytes = std::size_t{32} << 20;
constexpr std::size_t kBytesForEachEntry = 256;

}  // namespace

struct ServedPlans::Connection {
  explicit Connection(const std::filesystem::path& file)
      : database(file.string(), SQLite::OPEN_READONLY, kBusyMilliseconds),
        overrides(database, fmt::format("SELECT {} FROM overrides WHERE replaced_by IS NULL AND "
                                        "target = ? AND compiler = ? AND flags = ? AND unit = ?",
                                        kOverrideColumns)) {}

  SQLite::Database database;
  SQLite::Statement overrides;
};

ServedPlans::ServedPlans(const std::filesystem::path& database)
    : connection_(std::make_unique<Connection>(database)) {}

ServedPlans::~ServedPlans() = default;

void ServedPlans::add_overrides(const std::string& target, const v1::Compile& compile,
                                const v1::Source& source, Plan& plan,
                                std::set<std::string>& stale) {
  SQLite::Statement& query = connection_->overrides;
  query.tryReset();
  SQLite::bind(query, target, compile.compiler(), flags_of(compile), source.unit());
  while (query.executeStep()) {
    auto row = read_override(query);
    if (row.first.layer != Layer::kFile || row.first.fingerprint == source.digest()) {
      plan.insert(std::move(row));
    } else {
      stale.insert(row.first.fingerprint);
    }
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
  const Lock lock(mutex_);
  Plan found;
  std::set<std::string> stale;
  add_overrides(target, compile, {}, found, stale);
  for (const v1::Source& source : compile.sources())
    add_overrides(target, compile, source, found, stale);
  return found;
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
  Plan common = read_model(target, compile);
  std::set<std::string> stale;
  // Templates and inline functions belong to no one file.
  add_overrides(target, compile, {}, common, stale);
  if (cached_bytes_ > kMostCachedBytes) {
    common_parts_.clear();
    cached_bytes_ = 0;
  }
  const std::string& bytes = common_parts_[key] = to_message(common).SerializeAsString();
  cached_bytes_ += kBytesForEachEntry + key.size() + bytes.size();
  return bytes;
}

void ServedPlans::answer(const std::string& target, const v1::Compile& compile,
                         v1::GetPlanResponse& response) {
  Plan own;
  std::set<std::string> stale;
  std::string bytes;
  {
    const Lock lock(mutex_);
    bytes = common_part(target, compile);
    for (const v1::Source& source : compile.sources()) {
      if (!source.unit().empty()) add_overrides(target, compile, source, own, stale);
    }
  }
  // Two messages in a row read as their merger, which saves building the common part each time.
  to_message(own).AppendToString(&bytes);
  *v1::GetPlanResponse::GetReflection()->MutableUnknownFields(&response)->AddLengthDelimited(
      v1::GetPlanResponse::kPlanFieldNumber) = std::move(bytes);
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
    const auto [lever, value] = read_override(query);
    *entry.mutable_override() = to_message(lever, value);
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
