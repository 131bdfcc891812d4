// What the plugin is told: by -mllvm in a compile, and by the environment in a link.
#pragma once

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Process.h>

#include "models/plan/plugin_variables.h"

namespace truecost::passes::option {

namespace cl = llvm::cl;

inline cl::opt<std::string> plan_path("truecost-plan", cl::value_desc("file"),
                                      cl::desc("The plan to apply, as JSON"));
inline cl::opt<std::string> log("truecost-log", cl::value_desc("folder"),
                                cl::desc("Where to write what was asked and decided"));
inline cl::opt<bool> verify("truecost-verify",
                            cl::desc("Run the IR verifier on the optimized module"));
inline cl::opt<bool> preview("truecost-preview",
                             cl::desc("Optimize only what the watched functions' logs depend on"));
inline cl::opt<std::string> pause(
    "truecost-pause", cl::value_desc("folder"),
    cl::desc("Also write a patchable object, and leave processes behind that make patches for it"));
inline cl::opt<bool> shift("truecost-shift",
                           cl::desc("Move the code, to try it in another layout"));
inline cl::opt<bool> prices(
    "truecost-prices",
    cl::desc("Log what LLVM charges for watched loops, instead of their options"));
inline cl::opt<bool> keep_ir("truecost-keep-ir",
                             cl::desc("Write the unoptimized code beside the log, as FILE.bc"));
inline cl::opt<bool> strict("truecost-strict",
                            cl::desc("Fail where the plan for a function is stale"));
inline cl::opt<bool> has_namesakes(
    "truecost-namesakes",
    cl::desc("The plan may be for another file of this name, unless some of it fits this one"));
inline cl::opt<bool> frames("truecost-frames",
                            cl::desc("Write the size of each stack frame beside the log"));
inline cl::opt<std::string> certificates(
    "truecost-certificates", cl::value_desc("folder"),
    cl::desc("Where compiles of one source with one set of flags share what they have certified"));
inline cl::opt<std::string> prepare_rust(
    "truecost-prepare-rust", cl::value_desc("file"),
    cl::desc("Only prepare a Rust program for plans, and move its code for backtraces there"));
inline cl::opt<std::string> source("truecost-source", cl::value_desc("file"),
                                   cl::desc("The source that such a program stands for"));
inline cl::opt<bool> drops_debug_info("truecost-drop-debug-info",
                                      cl::desc("Remove the debug information that it holds"));
enum class Counting : std::uint8_t { kOff, kPlain, kAtomic };
inline cl::opt<Counting> count(
    "truecost-count",
    cl::desc("Make the code count how often it runs, in a file that the log names"),
    cl::values(clEnumValN(Counting::kPlain, "plain", "for one thread at a time"),
               clEnumValN(Counting::kAtomic, "atomic", "for several")));
inline cl::opt<bool> awaits_profile(
    "truecost-await-profile",
    cl::desc("Steer nothing until PGO has instrumented or annotated the code"));
/// With this, tests show that they can fail.
inline cl::opt<bool> unguarded("truecost-unguarded", cl::Hidden,
                               cl::desc("For tests: let a plan change results"));

inline std::string variable(const char* name) {
  return llvm::sys::Process::GetEnv(name).value_or("");
}
/// A job's link is logged and verified, and lists its frames.
inline bool is_trial_link() { return !variable(kLinkLogsVariable).empty(); }
inline std::string log_folder() { return log.empty() ? variable(kLinkLogsVariable) : log; }

}  // namespace truecost::passes::option
