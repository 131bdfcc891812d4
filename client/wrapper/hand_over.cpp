// Starting Protobuf and gRPC would cost each compile more than all else. So truecost-cc is linked
// with this file in place of those that need them, and hands such work to truecost-cc-full, which
// is the same program with nothing left out.
#include <unistd.h>

#include <cstdlib>

#include "client/wrapper/job/job_build.h"
#include "client/wrapper/served/plan_source.h"
#include "support/error.h"

namespace truecost::wrapper {
namespace {

std::filesystem::path full_wrapper() { return plugin_path().replace_filename("truecost-cc-full"); }

Arguments once_more(const CompilerCommand& command) {
  Arguments words = command.as_typed();
  words.insert(words.begin(), full_wrapper());
  ::unsetenv(kOuterCompilerVariable);
  return words;
}

[[noreturn]] void hand_over(const CompilerCommand& command) {
  if (::access(full_wrapper().c_str(), X_OK) != 0) {
    throw Error("{} or truecost-plugin.so is missing; build or install truecost again",
                full_wrapper().string());
  }
  become(once_more(command));
}

}  // namespace

void compile_in_job(const CompilerCommand& command, const std::string& /*token*/) {
  hand_over(command);
}

void compile_ahead(const CompilerCommand& command, const std::filesystem::path& /*plan_file*/) {
  hand_over(command);
}

PlanFlags work_out_flags(const Compile& compile, const Locations& /*locations*/,
                         const FlagCache& /*cache*/) {
  hand_over(compile.command);
}

void report_failure(const CompilerCommand& command) {
  ::setenv(kReportFailureVariable, "1", 1);
  run(once_more(command));
}

}  // namespace truecost::wrapper
