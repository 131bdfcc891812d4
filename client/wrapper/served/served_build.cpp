#include "client/wrapper/served/served_build.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "client/ledger/ledger.h"
#include "client/wrapper/served/outage.h"
#include "client/wrapper/served/plan_dependencies.h"
#include "client/wrapper/served/plan_source.h"
#include "models/plan/plugin_variables.h"
#include "support/error.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kDefaultCpuLimit{300};
constexpr std::string_view kNoPlan = "there is no plan or model for it";
constexpr std::string_view kTrouble = "its plan could not be had; a warning said why";
constexpr std::string_view kFailed = "the tuned compile failed, and was done again bare";

std::chrono::seconds cpu_limit() {
  const std::string text = environment_variable("TRUECOST_COMPILE_SECONDS");
  if (text.empty()) return kDefaultCpuLimit;
  int seconds = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || seconds < 1) {
    throw Error("TRUECOST_COMPILE_SECONDS is '{}'; set it to a whole number above 0", text);
  }
  return std::chrono::seconds(seconds);
}

void print(const std::string& text, std::FILE* stream) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

/// Unlike the others, these say that the build does not ask for tuned code there.
bool is_by_design(PassThrough reason) {
  return !compiles_program(reason) || reason == PassThrough::kNotOptimized ||
         reason == PassThrough::kOffloading;
}

class ServedCompile {
 public:
  explicit ServedCompile(const CompilerCommand& command)
      : compile_{.command = command, .invocation = Invocation::parse(command.arguments)} {}

  [[noreturn]] void run();

 private:
  /// Our flags; none, with the outcome set, where the compiler is to run bare.
  Arguments prepare();
  Arguments pass_through(PassThrough reason);
  [[nodiscard]] bool has_plans() const;
  [[nodiscard]] PlanFlags look_up() const;
  Arguments compile_flags();
  [[noreturn]] void run_tuned(Arguments flags);
  [[noreturn]] void finish(WaitStatus status) const;

  Compile compile_;
  Locations locations_ = Locations::from_environment();
  Ledger ledger_{locations_.state};
  std::string_view outcome_ = kNoPlan;
  std::vector<fs::path> dependencies_;
  std::chrono::seconds cpu_limit_{};
};

void ServedCompile::run() {
  Arguments flags;
  try {
    flags = prepare();
  } catch (const std::exception& error) {
    // It may quote a server.
    std::string cause = error.what();
    std::ranges::replace_if(
        cause, [](unsigned char byte) { return byte < ' ' && byte != '\n'; }, '?');
    if (strict()) throw Error("{} (TRUECOST_STRICT is set)", cause);
    warn_once(locations_.state, "compiling without tuning: " + cause);
    outcome_ = kTrouble;
  }
  if (!flags.empty()) run_tuned(std::move(flags));
  ledger_.count(outcome_);
  if (compile_.invocation.dependency_file && !dependencies_.empty())
    finish(wrapper::run(compile_.command.with()));
  record_dependencies(compile_, dependencies_, locations_);
  become(compile_.command.with());
}

Arguments ServedCompile::pass_through(PassThrough reason) {
  outcome_ = describe(reason);
  if (!strict() || !compiles_program(reason)) return {};
  if (!is_by_design(reason)) throw Error("this command cannot be tuned: {}", outcome_);
  if (has_plans() && !compile_.sources.empty() && !look_up().stale.empty()) {
    throw Error("{} has a plan, but {}", compile_.sources.front().unit, outcome_);
  }
  return {};
}

Arguments ServedCompile::prepare() {
  const std::optional<PassThrough> reason = compile_.invocation.pass_through;
  if (reason && !(strict() && compiles_program(*reason))) return pass_through(*reason);
  compile_ = Compile::examine(compile_.command, compile_.invocation, locations_.cache);
  if (compile_.pass_through) return pass_through(*compile_.pass_through);
  if (!compile_.sources.empty()) dependencies_ = plan_dependencies(compile_, locations_);
  if (!has_plans()) {
    if (strict()) throw Error("there are no plans; set TRUECOST_PLAN to an exported file");
    return {};
  }
  Arguments flags = compile_.sources.empty() ? Arguments() : compile_flags();
  if (compile_.invocation.optimizes_in_link)
    std::ranges::move(link_flags(), std::back_inserter(flags));
  if (flags.empty()) return {};
  cpu_limit_ = cpu_limit();
  ::setenv(kStaleFolderVariable, ledger_.stale_folder().c_str(), 1);
  return flags;
}

bool ServedCompile::has_plans() const {
  return !environment_variable(kPlanVariable).empty() ||
         !environment_variable(kServerVariable).empty() || fs::exists(locations_.database());
}

PlanFlags ServedCompile::look_up() const {
  const FlagCache cache(compile_, locations_);
  const std::optional<PlanFlags> known = cache.current();
  return known ? *known : work_out_flags(compile_, locations_, cache);
}

Arguments ServedCompile::compile_flags() {
  PlanFlags plan = look_up();
  for (const std::string& fingerprint : plan.stale) ledger_.mark(fingerprint, /*stale=*/true);
  for (const std::string& fingerprint : plan.fresh) ledger_.mark(fingerprint, /*stale=*/false);
  if (strict() && !plan.stale.empty()) {
    throw Error(
        "the plan for {} is stale, since its text or its flags have changed; tune again, or drop "
        "its entry",
        compile_.sources.front().unit);
  }
  return std::move(plan.flags);
}

/// Holds back what the tuned compile prints until it has succeeded. Its failure is the plan's fault
/// only if the bare compiler then succeeds.
void ServedCompile::run_tuned(Arguments flags) {
  // A crash that is not ours gets its reproducer from the bare compile.
  if (compile_.compiler.name == "clang") flags.emplace_back("-fno-crash-diagnostics");
  const bool reads_input = compile_.invocation.reads_standard_input();
  if (reads_input) keep_standard_input();
  // A link optimizes the whole program, which may take any time.
  const CapturedRun tuned = run_captured(
      compile_.command.with(flags),
      compile_.invocation.optimizes_in_link ? std::chrono::seconds::max() : cpu_limit_);
  if (tuned.status.succeeded() || tuned.status.interrupted() || strict()) {
    print(tuned.standard_output, stdout);
    print(tuned.standard_error, stderr);
    if (tuned.status.succeeded()) ledger_.count(Ledger::kTuned);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) finish(tuned.status);
  }

  if (reads_input) rewind_standard_input();
  const WaitStatus bare = wrapper::run(compile_.command.with());
  if (bare.succeeded()) {
    ledger_.count(kFailed);
    if (compile_.invocation.optimizes_in_link) {
      fmt::print(stderr, "truecost-cc: warning: linked without tuning, after this:\n{}",
                 tuned.standard_error);
    }
    report_failure(compile_.command);
  }
  finish(bare);
}

void ServedCompile::finish(WaitStatus status) const {
  if (status.succeeded()) record_dependencies(compile_, dependencies_, locations_);
  status.end_likewise();
}

}  // namespace

void compile_in_served_build(const CompilerCommand& command) {
  if (disabled()) become(command.with());
  ServedCompile(command).run();
}

}  // namespace truecost::wrapper
