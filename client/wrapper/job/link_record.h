// In the one build of a job that links patchable objects, the wrapper stands in for the linker.
#pragma once

#include <filesystem>

#include "client/wrapper/command/compiler_process.h"

namespace truecost::wrapper {

/// Links with lld. If the job wants that output, it first keeps the arguments in `links`, with a
/// copy of each input that a later build may replace.
[[noreturn]] void link_and_record(const Arguments& arguments, const std::filesystem::path& links);

}  // namespace truecost::wrapper
