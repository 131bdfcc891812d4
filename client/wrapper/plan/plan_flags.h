// Turns a plan into the compiler's flags.
#pragma once

#include <filesystem>

#include "client/wrapper/command/compile.h"

namespace truecost::wrapper {

/// Drops the file-layer overrides that were measured on other text, and those that need a compiler
/// option which cannot be given.
void keep_applicable(Plan& plan, const Compile& compile);

/// Writes the plan under `folder`, named by a hash of the plan and the plugin: ccache hashes these
/// flags as text, and reads neither file. Throws Error when the plugin is missing.
Arguments plan_flags(const PluginPlan& plan, const Compile& compile,
                     const std::filesystem::path& folder, const Arguments& plugin_options = {});

}  // namespace truecost::wrapper
