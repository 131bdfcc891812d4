// A compile, and the plans for it. service.proto and plan.proto say what each field means.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "models/plan/plan.h"

namespace truecost {

struct Source {
  std::string unit;
  std::string digest;

  auto operator<=>(const Source&) const = default;
};

/// What decides which results apply to a compile.
struct CompileKey {
  std::string compiler;
  std::vector<std::string> codegen_flags;
  std::vector<Source> sources;
  bool without_model = false;
  std::int64_t model_version = 0;

  /// Whether a file's override applies to one of the sources.
  [[nodiscard]] bool is_reached_by(const OverrideKey& key) const {
    return std::ranges::any_of(sources, [&](const Source& source) {
      return applies(key, source.unit, "", source.digest);
    });
  }
  auto operator<=>(const CompileKey&) const = default;
};

/// Flags as stores, plan files and stamps key them.
inline std::string flags_key(const std::vector<std::string>& flags) {
  std::string key;
  for (const std::string& flag : flags) key += (key.empty() ? "" : " ") + flag;
  return key;
}

/// "22.1.8" of "clang 22.1.8".
inline std::string llvm_version_of(const std::string& compiler) {
  return compiler.substr(compiler.rfind(' ') + 1);
}

/// What the plugin is given.
struct PluginPlan {
  Plan overrides;
  std::vector<std::string> watch;

  /// It holds more than the target's cost model.
  [[nodiscard]] bool has_own_overrides() const {
    return !overrides.empty() && overrides.rbegin()->first.layer != Layer::kModel;
  }
  auto operator<=>(const PluginPlan&) const = default;
};

struct PlanRequest {
  CompileKey compile;
  std::string target;
  std::string job_token;
};

struct PlanAnswer {
  PluginPlan plan;
  std::set<std::string> stale_fingerprints;

  /// Adds a stored override for one of the compile's files, or for a template. Whether a function's
  /// is stale only the plugin can tell.
  void add(Plan::value_type entry, const CompileKey& compile) {
    if (entry.first.layer != Layer::kFile || compile.is_reached_by(entry.first)) {
      plan.overrides.insert(std::move(entry));
    } else {
      stale_fingerprints.insert(entry.first.fingerprint);
    }
  }
};

struct CompileReport {
  CompileKey compile;
  std::string job_token;
  std::string passed_through;
  bool failed = false;
  std::vector<std::filesystem::path> outputs;
  std::filesystem::path log_directory;
  std::vector<std::string> arguments;
  std::filesystem::path directory;
  std::filesystem::path link_log_directory;
};

struct CompilePlans {
  std::string compiler;
  std::string flags;
  Plan plan;
};

struct PlanSet {
  std::string target;
  std::string llvm_version;
  std::string plugin_version;
  std::vector<CompilePlans> compiles;
  Plan model;
};

}  // namespace truecost
