// A compile in a tuning job's own build. Nothing falls back here: a trial that quietly became the
// baseline would be a false measurement.
#pragma once

#include <string>

#include "client/wrapper/command/compile.h"

namespace truecost::wrapper {

/// Compiles the job's candidate, tells the daemon, and ends this process as the compiler ended.
/// Throws Error when the daemon cannot be asked or told.
[[noreturn]] void compile_in_job(const CompilerCommand& command, const std::string& token);

/// Fills the job's object cache for a plan, and leaves the command's own outputs alone.
[[noreturn]] void compile_ahead(const CompilerCommand& command,
                                const std::filesystem::path& plan_file);

}  // namespace truecost::wrapper
