// One compile of the user's build, as its wrapper and the plugin reported it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "daemon/build/link_logs.h"
#include "models/plan/plan.h"
#include "models/records/compile.h"
#include "models/records/compile_log.h"

namespace truecost {

/// The logs in a folder that the plugin wrote to.
std::vector<UnitLog> read_logs(const std::filesystem::path& folder);

class CompileUnit {
 public:
  /// Takes in a compile that has ended well, and was given `request`.
  void update(const CompileReport& report, const PluginPlan& request);
  /// After a build that linked with LTO.
  void complete(const LinkLogs& link);
  /// A build went wrong, so nothing is known of what the outputs hold.
  void invalidate() { built_with_.reset(); }
  /// Makes it hot: from now on it gets plans, and its logs are kept.
  /// Returns whether the function is new to it.
  bool watch(const std::string& symbol) { return watched_.insert(symbol).second; }

  [[nodiscard]] const CompileReport& report() const { return report_; }
  [[nodiscard]] const CompileKey& compile() const { return report_.compile; }
  [[nodiscard]] std::string name() const;
  /// The folder that it ran in, and that of its source: they tell its project.
  using Folders = std::pair<std::filesystem::path, std::filesystem::path>;
  [[nodiscard]] Folders folders() const {
    return {report_.directory, report_.source_paths.at(0).parent_path()};
  }
  [[nodiscard]] bool hot() const { return !watched_.empty(); }
  [[nodiscard]] const std::set<std::string>& watched() const { return watched_; }
  [[nodiscard]] const std::set<std::filesystem::path>& outputs() const { return outputs_; }
  [[nodiscard]] const std::set<std::string>& stamps() const { return stamps_; }
  [[nodiscard]] const std::vector<UnitLog>& logs() const { return logs_; }
  /// Those of a hot unit whose code is optimized again in the link.
  [[nodiscard]] const std::vector<UnitLog>& logs_before_link() const { return logs_before_link_; }
  [[nodiscard]] bool has_source(const std::string& unit) const;
  /// Of a hot unit's sources, the one that defines a function; `likely` if several do.
  [[nodiscard]] std::string source_of(const std::string& symbol, const std::string& likely) const;
  /// A hot source's code before it is optimized; empty where it is too large to keep.
  [[nodiscard]] std::string bitcode_of(const std::string& source) const;
  [[nodiscard]] bool defines(const std::string& symbol) const;
  /// It defines it as static.
  [[nodiscard]] bool keeps_to_itself(const std::string& symbol) const;
  /// Whether a function's override was made for the code that this compile holds. Only for a hot
  /// unit does that cover the functions that are inlined everywhere.
  [[nodiscard]] bool has_code_of(const OverrideKey& key) const;
  /// Some function's differed between builds, so a plan for a trial may not match the user's build.
  [[nodiscard]] bool fingerprints_vary() const { return fingerprints_vary_; }

  [[nodiscard]] bool sets_fp_environment() const { return sets_fp_environment_; }

  /// The part of a search's plan that concerns this compile, tied to the code that it holds.
  [[nodiscard]] Plan bind(const Plan& plan, bool fp_as_flags_allow) const;
  /// What the wrapper is to be given. Any plan but the empty one goes on top of what is kept.
  [[nodiscard]] PluginPlan request(const Plan& plan, bool fp_as_flags_allow, bool watched) const;
  /// Of the overrides that it is served: those that the job does not measure, and those that it
  /// does and that are free to change floating point.
  void set_served(Plan kept, Plan freed) {
    kept_ = std::move(kept);
    freed_ = std::move(freed);
  }
  /// What a plan's choice of counts for its sources stands for.
  void set_counts(CountsChoice choice, Plan counts) { counts_[choice] = std::move(counts); }
  /// A loose key for a function that it emits, with no knob.
  [[nodiscard]] std::optional<OverrideKey> place_of(const std::string& symbol) const;
  [[nodiscard]] bool keeps_overrides() const { return !kept_.empty(); }
  /// The outputs are those that `request` would give, debug information aside.
  [[nodiscard]] bool is_built_with(const PluginPlan& request) const;
  /// The outputs are the bare compiler's, byte for byte.
  [[nodiscard]] bool is_bare() const;

 private:
  void learn_fingerprints(const UnitLog& log);
  void keep_bitcode();

  CompileReport report_;
  std::set<std::filesystem::path> outputs_;
  std::optional<PluginPlan> built_with_;
  std::set<std::string> stamps_;
  /// Each function's first fingerprint. Both are hashed, because the names in all files of a C++
  /// project would take hundreds of megabytes.
  std::unordered_map<std::size_t, std::size_t> symbols_;
  std::set<std::size_t> local_symbols_;
  bool fingerprints_vary_ = false;
  bool sets_fp_environment_ = false;
  std::set<std::string> watched_;
  Plan kept_;
  Plan freed_;
  std::map<int, Plan> counts_;
  std::set<std::string> countable_;
  std::vector<UnitLog> logs_;
  std::vector<UnitLog> logs_before_link_;
  std::map<std::string, std::string> bitcode_;
  /// By a key's unit and function.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> fingerprints_;
};

}  // namespace truecost
