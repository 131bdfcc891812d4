#include "client/wrapper/served/plan_origin.h"

#include "client/config/project_config.h"
#include "client/wrapper/served/plan_source.h"
#include "support/files.h"
#include "support/toml_limits.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

/// The answer is kept, since only the full wrapper parses TOML.
fs::path plan_of_config(const fs::path& config, const Compile& compile,
                        const Locations& locations) {
  std::error_code missing;
  if (fs::file_size(config, missing) > kMostTomlBytes ||
      read_file(config).value_or("").find("plan") == std::string::npos)
    return {};
  const fs::path note = locations.cache / "flags" / digest(config.native());
  const std::string identity = file_identity(config);
  if (const std::string known = read_file(note).value_or(""); known.starts_with(identity))
    return known.substr(identity.size());
  fs::path plan = read_plan_key(compile.command, config);
  try_to_write(note, identity + plan.string());
  return plan;
}

}  // namespace

PlanOrigin PlanOrigin::of(const Compile& compile, const Locations& locations) {
  PlanOrigin origin{.file = environment_variable(kPlanVariable)};
  for (const fs::path& config : configs_of_source(compile.invocation.sources.front().path)) {
    origin.configs.push_back(config);
    if (origin.file.empty()) origin.committed = plan_of_config(config, compile, locations);
    if (!origin.file.empty() || !origin.committed.empty()) break;
  }
  if (!origin.file.empty()) {
    origin.file = fs::absolute(origin.file);
  } else if (!is_switched_on(kJobServedVariable)) {
    origin.file = origin.committed;
  }
  return origin;
}

}  // namespace truecost::wrapper
