#include "client/wrapper/served/served_build.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>

#include "client/ledger/ledger.h"
#include "client/wrapper/command/llvm_text.h"
#include "client/wrapper/served/outage.h"
#include "client/wrapper/served/plan_dependencies.h"
#include "client/wrapper/served/plan_source.h"
#include "models/plan/plugin_variables.h"
#include "support/error.h"
#include "support/files.h"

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
      : compile_{.command = command, .invocation = command.parse()} {}

  [[noreturn]] void run();

 private:
  /// Our flags; none, with the outcome set, where the compiler is to run bare.
  Arguments prepare();
  Arguments pass_through(PassThrough reason);
  [[nodiscard]] bool has_plans() const;
  Arguments compile_flags();
  /// For `truecost status` and `truecost check`.
  void count(std::string_view outcome) const;
  [[noreturn]] void run_tuned(Arguments flags);
  [[noreturn]] void finish(WaitStatus status) const;

  Compile compile_;
  Locations locations_ = Locations::from_environment();
  Ledger ledger_{locations_.state};
  std::string outcome_{kNoPlan};
  PlanOrigin origin_;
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
    std::ranges::replace(cause, '\n', ' ');
    if (origin_.file.empty()) {
      warn_once(locations_.state, "compiling without tuning: " + cause);
    } else {
      fmt::print(stderr, "{}the whole plan: {}\n", kLeftOutWarning, cause);
    }
    outcome_ = kTrouble;
  }
  if (!flags.empty()) run_tuned(std::move(flags));
  count(outcome_);
  if (compile_.invocation.dependency_file && !dependencies_.empty())
    finish(wrapper::run(compile_.command.with()));
  record_dependencies(compile_, dependencies_, locations_);
  become(compile_.command.with());
}

void ServedCompile::count(std::string_view outcome) const {
  ledger_.count(outcome);
  const std::string log = environment_variable(kCheckLogVariable);
  if (log.empty()) return;
  const bool ran_plugin = outcome == Ledger::kTuned || outcome == Ledger::kLeftOut;
  std::string lines;
  for (const SourceFile& source : compile_.invocation.sources) {
    lines += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", kUnitCompiled,
                         to_valid_utf8(source.path.filename()), compile_.compiler.describe(),
                         flags_key(compile_.invocation.codegen_flags),
                         ran_plugin || outcome == kNoPlan ? "" : outcome, origin_.file.string());
  }
  if (ran_plugin && compile_.invocation.optimizes_in_link)
    lines += std::string(kLinkedWithPlugin) + '\n';
  std::ofstream(log, std::ios::app) << lines;
}

/// It matters only for a file that has a plan.
Arguments ServedCompile::pass_through(PassThrough reason) {
  outcome_ = compile_.pass_through ? compile_.why_passed_through() : std::string(describe(reason));
  if (compile_.sources.empty()) {
    if (strict() && !is_by_design(reason) && reason != PassThrough::kOtherCompiler)
      throw Error("this command cannot be tuned: {}", outcome_);
    return {};
  }
  origin_ = PlanOrigin::of(compile_, locations_);
  const bool is_llvms = compile_.compiler.is_llvm() || compile_.command.is_rustc();
  if (strict() && is_llvms && !is_by_design(reason))
    throw Error("this command cannot be tuned: {}", outcome_);
  if (origin_.file.empty()) return {};
  const std::string plan = read_file(origin_.file).value_or("");
  for (const Source& source : compile_.sources) {
    if (plan.find('"' + source.unit + '"') == std::string::npos) continue;
    if (strict()) throw Error("{} has a plan, but {}", source.unit, outcome_);
    fmt::print(stderr, "{}the plan for {}: {}\n", kLeftOutWarning, source.unit, outcome_);
  }
  return {};
}

Arguments ServedCompile::prepare() {
  const std::optional<PassThrough> reason = compile_.invocation.pass_through;
  // A build that is not optimized is meant to go without its plan.
  if (reason && (!compiles_program(*reason) || (reason == PassThrough::kNotOptimized && !strict())))
    return pass_through(*reason);
  compile_ = Compile::examine(compile_.command, compile_.invocation, locations_.cache);
  if (compile_.pass_through) return pass_through(*compile_.pass_through);
  Arguments flags = compile_.sources.empty() ? Arguments() : compile_flags();
  // Its plans are in the objects, wherever those came from.
  if (compile_.invocation.optimizes_in_link)
    std::ranges::move(link_flags(compile_.compiler), std::back_inserter(flags));
  if (flags.empty()) return {};
  cpu_limit_ = cpu_limit();
  ::setenv(kStaleFolderVariable, ledger_.stale_folder().c_str(), 1);
  return flags;
}

bool ServedCompile::has_plans() const {
  if (origin_.file.empty())
    return !environment_variable(kServerVariable).empty() || fs::exists(locations_.database());
  if (origin_.file != origin_.committed || fs::exists(origin_.file)) return true;
  const std::string absence =
      fmt::format("{} names the plan {}, which does not exist; `truecost tune` writes it",
                  origin_.configs.back().string(), origin_.file.filename().string());
  if (strict()) throw Error("{}", absence);
  warn_once(locations_.state, absence);
  return false;
}

Arguments ServedCompile::compile_flags() {
  origin_ = PlanOrigin::of(compile_, locations_);
  dependencies_ = plan_dependencies(compile_, origin_, locations_);
  if (!has_plans()) {
    if (strict()) throw Error(R"(there are no plans; put plan = "truecost.plan" in truecost.toml)");
    return {};
  }
  const FlagCache cache(compile_, origin_, locations_);
  std::optional<PlanFlags> plan = cache.current();
  if (!plan) plan = work_out_flags(compile_, origin_, locations_, cache);
  for (const std::string& fingerprint : plan->stale) ledger_.mark(fingerprint, /*stale=*/true);
  for (const std::string& fingerprint : plan->fresh) ledger_.mark(fingerprint, /*stale=*/false);
  for (const std::string& why : plan->left_out) {
    const std::string& unit = compile_.sources.front().unit;
    if (strict())
      throw Error("the plan for {} is stale: {}; tune again, or drop its entry", unit, why);
    fmt::print(stderr, "{}the plan for {}: {}; tune again\n", kLeftOutWarning, unit, why);
    outcome_ = Ledger::kLeftOut;
  }
  return std::move(plan->flags);
}

/// Holds back what the tuned compile prints until it has succeeded. Its failure is the plan's fault
/// only if the bare compiler then succeeds.
void ServedCompile::run_tuned(Arguments flags) {
  // A crash that is not ours gets its reproducer from the bare compile.
  if (compile_.compiler.name == "clang") flags.emplace_back("-fno-crash-diagnostics");
  const bool reads_input = compile_.invocation.reads_standard_input();
  if (reads_input) keep_standard_input();
  // A whole program may take any time.
  const CapturedRun tuned =
      run_captured(compile_.command.with(flags),
                   compile_.invocation.optimizes_in_link || compile_.invocation.rust
                       ? std::chrono::seconds::max()
                       : cpu_limit_);
  if (tuned.status.succeeded() || tuned.status.interrupted() || strict()) {
    print(tuned.standard_output, stdout);
    print(tuned.standard_error, stderr);
    const bool left_out = outcome_ == Ledger::kLeftOut ||
                          tuned.standard_error.find(kLeftOutWarning) != std::string::npos;
    if (tuned.status.succeeded()) count(left_out ? Ledger::kLeftOut : Ledger::kTuned);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) finish(tuned.status);
  }

  if (reads_input) rewind_standard_input();
  const WaitStatus bare = wrapper::run(compile_.command.with());
  if (bare.succeeded()) {
    count(kFailed);
    if (compile_.invocation.rust &&
        tuned.standard_error.find("failed to get bitcode") != std::string::npos) {
      fmt::print(stderr,
                 "{}the plan for {}: a crate was compiled without truecost-cc; run `cargo clean`\n",
                 kLeftOutWarning, compile_.sources.front().unit);
    } else if (compile_.invocation.optimizes_in_link) {
      fmt::print(stderr, "truecost-cc: warning: linked without tuning, after this:\n{}",
                 tuned.standard_error);
    } else {
      fmt::print(stderr, "{}the plan for {}: {}\n", kLeftOutWarning, compile_.sources.front().unit,
                 kFailed);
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
