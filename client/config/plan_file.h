// The file that `truecost tune` or `truecost export` writes, for a project to commit.
// docs/plan-file.md describes it.
#pragma once

#include <filesystem>
#include <string>

#include "models/records/compile.h"

namespace truecost {

/// Equal sets give equal text, in whatever order they hold their overrides.
std::string plan_file_text(const PlanSet& set);

/// Checks every entry against the catalogue. Throws Error, with file and line.
PlanSet read_plan_file(const std::filesystem::path& file);

}  // namespace truecost
