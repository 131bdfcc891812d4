// truecost-cc: runs a compiler with the plan that the daemon has for the compile.
#include <cstdlib>
#include <exception>
#include <span>

#include "client/connection/relay_files.h"
#include "client/wrapper/job/job_build.h"
#include "client/wrapper/job/link_record.h"
#include "client/wrapper/rust/whole_program.h"
#include "client/wrapper/served/plan_source.h"
#include "client/wrapper/served/served_build.h"
#include "support/error.h"
#include "support/private_home.h"

namespace truecost::wrapper {
namespace {

constexpr const char* kUsage = R"(Usage: truecost-cc COMPILER [ARGUMENT]...
Runs clang, flang or rustc with the decisions that `truecost tune` and `truecost calibrate` measured.
With nothing to apply it is the bare compiler.

Examples:
  truecost-cc clang-22 -O3 -march=native a.c -o a
  truecost-cc ccache clang++-22 -O2 -c a.cpp
  make CC='truecost-cc clang-22'
  cmake -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_LAUNCHER=truecost-cc
  RUSTC_WRAPPER=truecost-cc cargo build --release

With `plan = "truecost.plan"` in truecost.toml, every compile under that folder uses that file.

Environment (0, false, no and off switch a variable off):
  TRUECOST_DISABLE=1         be the bare compiler
  TRUECOST_PLAN              another plan file to build from
  TRUECOST_STRICT=1          fail on a stale entry, a mismatched pin, or any fall-back
  TRUECOST_HOME              folder for the database, socket and caches
  TRUECOST_SERVER            HOST:PORT of a shared daemon to take plans from
  TRUECOST_TOKEN             the token that it asks for
  TRUECOST_CA                a file with the certificate that signed the server's
  TRUECOST_CERTIFICATE, TRUECOST_KEY   files with a client certificate and its key
  TRUECOST_TARGET            the CPU to compile for, whose results apply (default: this machine's)
  TRUECOST_MODEL             off for no calibrated cost model, or the job whose model to use
  TRUECOST_COMPILE_SECONDS   CPU time after which a tuned compile is done again bare (default: 300)
)";

constexpr int kUsageError = 2;
constexpr int kNotFound = 127;  // as in a shell

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

int run_wrapper(std::span<const std::string> words) {
  if (const std::filesystem::path links = environment_variable(kJobLinksVariable);
      !links.empty() &&
      (file_name(words.front()).starts_with("ld") || words.front().ends_with("-ld")))
    link_and_record({words.begin() + 1, words.end()}, links);
  link_if_whole_program(words.subspan(1));
  // Called through a link such as "clang", our own name is the compiler's.
  while (!words.empty() && file_name(words.front()).starts_with("truecost-cc"))
    words = words.subspan(1);
  if (words.size() == 1 && words.front() == kRelayOption) {
    relay(Locations::from_environment());
    return EXIT_SUCCESS;
  }
  if (words.empty() || words.front().starts_with('-')) {
    const std::string option = words.empty() ? "" : words.front();
    const bool answered = option == "--version" || option == "--help" || option == "-h";
    fmt::print(answered ? stdout : stderr, "{}",
               option == "--version" ? "truecost-cc " TRUECOST_VERSION "\n" : kUsage);
    return answered ? EXIT_SUCCESS : kUsageError;
  }

  const std::string first = file_name(words.front());
  const bool cached =
      (first == "ccache" || first == "sccache") && words.size() > 1 && !words[1].starts_with('-');
  const std::size_t programs = cached ? 2 : 1;
  const std::string outer = environment_variable(kOuterCompilerVariable);
  CompilerCommand command;
  for (const std::string& name : words.first(programs)) {
    const auto path = find_compiler(name, outer);
    if (!path) {
      fmt::print(stderr, "truecost-cc: cannot find '{}'; install it, or give its full path\n",
                 name);
      return kNotFound;
    }
    command.program.push_back(*path);
  }
  words = words.subspan(programs);
  command.arguments.assign(words.begin(), words.end());

  ::setenv(kOuterCompilerVariable, command.program.back().c_str(), 1);
  if (!outer.empty()) become(command.with());
  if (!disabled()) create_private_home(Locations::from_environment());
  command.aim_at_target();
  if (!environment_variable(kReportFailureVariable).empty()) {
    report_failure(command);
    return EXIT_SUCCESS;
  }
  const std::string ahead = environment_variable(kJobAheadVariable);
  if (!ahead.empty()) compile_ahead(command, ahead);
  const std::string token = environment_variable(kJobTokenVariable);
  if (!token.empty()) compile_in_job(command, token);
  compile_in_served_build(command);
}

}  // namespace
}  // namespace truecost::wrapper

int main(int argc, char** argv) {
  try {
    return truecost::wrapper::run_wrapper(std::vector<std::string>(argv, argv + argc));
  } catch (const std::exception& error) {
    fmt::print(stderr, "truecost-cc: error: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
