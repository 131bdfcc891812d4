#include "client/wrapper/served_build.h"

#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <exception>

#include "client/wrapper/outage.h"
#include "client/wrapper/plan_client.h"
#include "client/wrapper/plan_flags.h"
#include "models/error.h"

namespace truecost::wrapper {
namespace {

constexpr std::chrono::seconds kPatience{3};
constexpr std::chrono::milliseconds kPatienceInOutage{100};
constexpr std::chrono::seconds kDefaultCpuLimit{300};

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

/// Holds back what the tuned compile prints until it has succeeded. Its failure is the plan's fault
/// only if the bare compiler then succeeds.
[[noreturn]] void compile_tuned(const Compile& compile, Arguments flags, PlanClient& daemon) {
  // A crash that is not ours gets its reproducer from the bare compile.
  if (compile.compiler.name == "clang") flags.emplace_back("-fno-crash-diagnostics");
  const bool reads_input = compile.invocation.reads_standard_input();
  if (reads_input) keep_standard_input();
  const CapturedRun tuned = run_captured(compile.command.with(flags), cpu_limit());
  if (tuned.status.succeeded() || tuned.status.interrupted()) {
    print(tuned.standard_output, stdout);
    print(tuned.standard_error, stderr);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) tuned.status.end_likewise();
  }

  if (reads_input) rewind_standard_input();
  const WaitStatus bare = run(compile.command.with());
  if (bare.succeeded()) {
    try {
      daemon.report(compile, {.failed = true});
    } catch (const Error& error) {
      fmt::print(stderr, "truecost-cc: warning: {} compiled only without tuning, and {}\n",
                 compile.sources.front().unit, error.what());
    }
  }
  bare.end_likewise();
}

/// Returns where there is nothing to apply.
void try_tuning(const CompilerCommand& command, Invocation invocation, const Locations& locations,
                const Outage& outage) {
  const Compile compile = Compile::examine(command, std::move(invocation), locations.cache);
  if (compile.pass_through) return;
  const bool troubled = outage.recent();
  PlanClient daemon(
      locations, {.patience = troubled ? kPatienceInOutage : kPatience, .start_daemon = !troubled});
  CompilePlan plan{.overrides = daemon.get_plan(compile).overrides};
  keep_applicable(plan.overrides, compile);
  if (plan.overrides.empty()) become(command.with());  // sooner than shutting gRPC down
  Arguments flags = plan_flags(plan, compile, locations.cache);
  outage.clear();
  compile_tuned(compile, std::move(flags), daemon);
}

}  // namespace

void compile_in_served_build(const CompilerCommand& command) {
  const Locations locations = Locations::from_environment();
  // With no database, nothing was ever tuned.
  if (disabled() || ::access(locations.database().c_str(), F_OK) != 0) become(command.with());
  Invocation invocation = Invocation::parse(command.arguments);
  if (invocation.pass_through) become(command.with());

  const Outage outage(locations.state);
  try {
    try_tuning(command, std::move(invocation), locations, outage);
  } catch (const std::exception& error) {
    outage.record(error.what());
  }
  become(command.with());
}

}  // namespace truecost::wrapper
