// A compile, and the plans for it. service.proto and plan.proto say what each field means.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "models/plan/flags.h"
#include "models/plan/plan.h"
#include "support/project.h"

namespace truecost {

struct Source {
  std::string unit;
  std::string digest;
  std::string definitions;
  std::string code_digest;

  /// What a file-wide override is tied to.
  [[nodiscard]] std::string fingerprint() const {
    return (code_digest.empty() ? digest : code_digest) + definitions;
  }
  [[nodiscard]] bool is_reached_by(const OverrideKey& key) const {
    return std::ranges::any_of(std::array{digest, code_digest}, [&](const std::string& text) {
      return applies(key, unit, "", text) || applies(key, unit, "", text + definitions);
    });
  }
  /// The file-wide override is for this file, as it was before an edit.
  [[nodiscard]] bool has_outdated(const OverrideKey& key) const {
    return key.unit == unit && !key.fingerprint.starts_with(digest) &&
           (code_digest.empty() || !key.fingerprint.starts_with(code_digest));
  }
  auto operator<=>(const Source&) const = default;
};

/// What decides which results apply to a compile.
struct CompileKey {
  std::string compiler;
  std::vector<std::string> codegen_flags;
  std::vector<Source> sources;
  bool without_model = false;
  std::int64_t model_version = 0;

  [[nodiscard]] bool is_rust() const { return compiler.starts_with("rustc "); }
  /// Whether a file's override applies to one of the sources.
  [[nodiscard]] bool is_reached_by(const OverrideKey& key) const {
    return std::ranges::any_of(sources,
                               [&](const Source& source) { return source.is_reached_by(key); });
  }
  auto operator<=>(const CompileKey&) const = default;
};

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
  Marks marks;
  std::set<std::string> projects;
  std::vector<std::filesystem::path> outputs;
};

struct PlanAnswer {
  PluginPlan plan;
  std::set<std::string> stale_fingerprints;
  std::set<std::string> projects;
  std::vector<Project> candidates;
  std::string made_for;

  /// Adds a stored override for one of the compile's files, or for a template. Whether a function's
  /// is stale only the plugin can tell.
  void add(Plan::value_type entry, const CompileKey& compile) {
    if (entry.first.layer != Layer::kFile || compile.is_reached_by(entry.first)) {
      plan.overrides.insert(std::move(entry));
    } else if (std::ranges::any_of(compile.sources, [&](const Source& source) {
                 return source.has_outdated(entry.first);
               })) {
      stale_fingerprints.insert(entry.first.fingerprint);
    }
  }
};

struct PlanVersions {
  struct File {
    std::string compiler;
    std::string flags;
    std::string unit;
    std::string version;

    auto operator<=>(const File&) const = default;
  };

  std::string version;
  std::set<File> files;
  std::string models;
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
  std::vector<std::filesystem::path> source_paths;
};

struct CompilePlans {
  std::string compiler;
  std::string flags;
  Plan plan;
  std::string project;
  Plan withdrawn;
};

/// What a tuning ran, and the gain that it confirmed.
struct TunedWorkload {
  /// Empty unless it is a server.
  std::string start;
  std::vector<std::string> runs;
  std::string metric;
  double speedup = 0;
  double low = 0;
  double high = 0;
};

struct PlanSet {
  std::string target;
  std::string llvm_version;
  std::string plugin_version;
  std::vector<CompilePlans> compiles;
  Plan model;
  std::vector<Project> projects;
  /// Only a plan file has these, for its reviewers.
  std::vector<TunedWorkload> workloads;

  [[nodiscard]] bool has_entries() const {
    return !model.empty() || std::ranges::any_of(compiles, [](const CompilePlans& each) {
      return !each.plan.empty();
    });
  }
};

}  // namespace truecost
