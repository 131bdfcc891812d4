// Works out which functions a plan changes, and gets a patch for each: from the paused compiles, or
// from an earlier plan that treated that function alike.
#pragma once

#include <memory>

#include "daemon/patch/paused_compiles.h"

namespace truecost {

/// One function under some overrides.
struct Patch {
  const PausedSource* source = nullptr;
  std::string function;
  /// Named by its code. Empty where that is the patchable object's.
  std::filesystem::path object;
  /// Nothing where it is now inlined everywhere. Its offers are left out, since they are large.
  std::optional<FunctionLog> log;
  /// Holds the whole log.
  std::filesystem::path log_folder;
  Seconds compile_time{};
};

struct PatchSet {
  PatchOutcome outcome = PatchOutcome::kMade;
  std::vector<const Patch*> patches;
  /// How much longer they took to compile than the quickest versions of their functions.
  Seconds added_compile_time{};
};

class PatchCompiler {
 public:
  /// The compiles have paused under the plan `base`.
  PatchCompiler(UserBuild& builder, const PausedCompiles& paused, const Plan& base,
                std::size_t width);

  /// The time limit is for each file's patches for one plan.
  std::vector<PatchSet> compile(const std::vector<Plan>& plans, Seconds time_limit,
                                const std::stop_token& stop);

 private:
  /// A function, and the overrides that bear on it.
  using Version = std::tuple<const PausedSource*, std::string, Plan>;
  struct Task {
    const PausedSource* source = nullptr;
    Pause from = Pause::kAfterInlining;
    PluginPlan plan;
    /// For each function that the plan watches.
    std::vector<Version> versions;
  };
  struct Result {
    PatchOutcome outcome = PatchOutcome::kRefused;
    Patch patch;
    std::uint64_t machine_code = 0;
  };

  /// The overrides that the source would get from the user's build.
  [[nodiscard]] Plan part_for(const PausedSource& source, const Plan& plan) const;
  /// Adds the tasks that are needed to make them. Nothing where no patch can do what the plan says.
  std::optional<std::vector<Version>> versions_for(const Plan& plan, std::vector<Task>& tasks);
  void run(const Task& task, const std::filesystem::path& folder, Seconds time_limit,
           const std::stop_token& stop);
  /// Gives it the object and the log of an earlier version with the same instructions, if any.
  void merge_with_equal(const Version& version);

  UserBuild& builder_;
  const PausedCompiles& paused_;
  std::map<const PausedSource*, Plan> base_;
  std::size_t width_;
  std::map<Version, Result> results_;
  /// The versions are without their settings of the code generator.
  std::map<std::pair<Version, std::uint64_t>, const Patch*> by_machine_code_;
  std::map<std::string, Seconds> quickest_by_function_;
  std::size_t tasks_run_ = 0;
};

}  // namespace truecost
