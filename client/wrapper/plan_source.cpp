#include "client/wrapper/plan_source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "client/config/plan_file.h"
#include "client/config/toml_text.h"
#include "client/ledger/ledger.h"
#include "client/wrapper/answer_cache.h"
#include "client/wrapper/dependency_file.h"
#include "client/wrapper/files.h"
#include "client/wrapper/outage.h"
#include "client/wrapper/pinned_plan.h"
#include "client/wrapper/plan_client.h"
#include "daemon/service/target.h"
#include "daemon/store/plan_messages.h"
#include "daemon/store/plan_stamps.h"
#include "models/error.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kPatience{3};
constexpr std::chrono::milliseconds kPatienceInOutage{100};

v1::GetPlanResponse ask_file(const fs::path& file, v1::GetPlanRequest request,
                             const Locations& locations) {
  const auto is_native = [](const std::string& flag) { return flag.ends_with("=native"); };
  if (std::ranges::any_of(request.compile().codegen_flags(), is_native))
    request.set_target(host_target());
  const std::string text = read_toml_text(file);
  const std::string revision = digest(text);
  const AnswerCache cache(locations.cache, fs::absolute(file), request);
  if (std::optional<v1::GetPlanResponse> answer = cache.current(revision)) return *answer;

  const v1::PlanSet set = parse_plan_file(text, file);
  v1::GetPlanResponse answer = pinned_plan(set, request, file);
  if (set.plugin_version() == TRUECOST_VERSION) {
    cache.keep(revision, answer);
    return answer;
  }
  const std::string doubt = fmt::format("{} pins truecost {}, and this is " TRUECOST_VERSION
                                        "; import and export it again",
                                        file.string(), set.plugin_version());
  if (strict()) throw Error("{}", doubt);
  warn_once(locations.state, doubt);
  return answer;
}

v1::GetPlanResponse ask_daemon(const v1::GetPlanRequest& request, const Locations& locations) {
  // Read first, so that an answer is never older than the revision that it is kept under.
  const std::string revision = read_file(PlanStamps(locations.state).revision()).value_or("");
  const AnswerCache cache(locations.cache, "", request);
  if (std::optional<v1::GetPlanResponse> answer = cache.current(revision)) return *answer;

  const Outage outage(locations.state);
  const bool troubled = outage.recent() && !strict();
  try {
    PlanClient daemon(locations, {.patience = troubled ? kPatienceInOutage : kPatience,
                                  .start_daemon = !troubled});
    v1::GetPlanResponse answer = daemon.ask(request);
    outage.clear();
    cache.keep(revision, answer);
    return answer;
  } catch (const Unanswered& failure) {
    if (strict()) throw;
    outage.record(failure.what());
    return cache.last().value_or(v1::GetPlanResponse());
  }
}

/// With an old date, since it tells of no change.
bool create_stamp(const fs::path& stamp) {
  if (::access(stamp.c_str(), F_OK) == 0) return true;
  std::error_code unwritable;
  fs::create_directories(stamp.parent_path(), unwritable);
  if (::mknod(stamp.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0) return errno == EEXIST;
  constexpr std::array<timespec, 2> kLongAgo = {{{.tv_sec = 1}, {.tv_sec = 1}}};
  return ::utimensat(AT_FDCWD, stamp.c_str(), kLongAgo.data(), 0) == 0;
}

}  // namespace

bool has_plans(const Locations& locations) {
  return !environment_variable(kPlanVariable).empty() ||
         ::access(locations.database().c_str(), F_OK) == 0;
}

ServedPlan served_plan(const Compile& compile, const Locations& locations) {
  const fs::path file = environment_variable(kPlanVariable);
  const v1::GetPlanRequest request = plan_request(compile, locations);
  const v1::GetPlanResponse answer =
      file.empty() ? ask_daemon(request, locations) : ask_file(file, request, locations);
  return {.overrides = answer.plan().overrides().empty() ? Plan() : from_message(answer.plan()),
          .stale = {answer.stale_fingerprints().begin(), answer.stale_fingerprints().end()}};
}

std::vector<fs::path> plan_dependencies(const Compile& compile, const Locations& locations) {
  if (const fs::path file = environment_variable(kPlanVariable); !file.empty())
    return {fs::absolute(file)};
  const PlanStamps stamps(locations.state);
  const std::string compiler = compile.compiler.describe();
  const std::string flags = fmt::to_string(fmt::join(compile.invocation.codegen_flags, " "));
  std::vector<fs::path> all = {stamps.of_models(), stamps.of_plans(compiler, flags, "")};
  for (const SourceIdentity& source : compile.sources)
    all.push_back(stamps.of_plans(compiler, flags, source.unit));
  std::erase_if(all, std::not_fn(create_stamp));
  return all;
}

void record_dependencies(const Compile& compile, const std::vector<fs::path>& files,
                         const Locations& locations) {
  const std::optional<fs::path>& rules = compile.invocation.dependency_file;
  if (files.empty() || (rules && add_dependencies(*rules, files))) return;
  for (const fs::path& output : compile.invocation.outputs)
    Ledger(locations.state).note_output(output, files);
}

}  // namespace truecost::wrapper
