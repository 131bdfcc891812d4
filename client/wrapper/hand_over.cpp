// Starting Protobuf and gRPC would cost each compile more than all else. So truecost-cc is linked
// with this file in place of those that need them, and hands such work to truecost-cc-full, which
// is the same program with nothing left out.
#include <unistd.h>

#include <cstdlib>

#include "client/connection/relay_files.h"
#include "client/wrapper/job/job_build.h"
#include "client/wrapper/served/plan_source.h"
#include "support/error.h"

namespace truecost::wrapper {
namespace {

Arguments once_more(const CompilerCommand& command) {
  Arguments words = command.as_typed();
  words.insert(words.begin(), full_wrapper_path());
  ::unsetenv(kOuterCompilerVariable);
  return words;
}

[[noreturn]] void hand_over(const CompilerCommand& command) {
  if (::access(full_wrapper_path().c_str(), X_OK) != 0) {
    throw Error("{} is missing; build or install truecost again", full_wrapper_path().string());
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

PlanFlags work_out_flags(const Compile& examined, const PlanOrigin& /*origin*/,
                         const Locations& /*locations*/, const FlagCache& /*cache*/) {
  hand_over(examined.command);
}

std::filesystem::path read_plan_key(const CompilerCommand& command,
                                    const std::filesystem::path& /*config*/) {
  hand_over(command);
}

void relay(const Locations& /*locations*/) { become({full_wrapper_path(), kRelayOption}); }

void report_failure(const CompilerCommand& command) {
  ::setenv(kReportFailureVariable, "1", 1);
  run(once_more(command));
}

}  // namespace truecost::wrapper
