// The file that `truecost export` writes, for a project to commit. docs/plan-file.md describes it.
#pragma once

#include <truecost/v1/plan.pb.h>

#include <filesystem>
#include <string>

namespace truecost {

/// Equal sets give equal text, in whatever order they hold their overrides.
std::string plan_file_text(const v1::PlanSet& set);

/// Checks every entry against the catalogue. Throws Error, with file and line.
v1::PlanSet read_plan_file(const std::filesystem::path& file);

}  // namespace truecost
