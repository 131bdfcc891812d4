// Compiles candidates outside the user's build, on all cores at once, by running the hot compiles
// again through the wrapper. The objects wait in the job's cache for the build that needs them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "daemon/build/user_build.h"

namespace truecost {

/// Runs a unit's compile through the wrapper. The request is written into `folder`.
Command ahead_command(const UserBuild& builder, const CompileUnit& unit, const PluginPlan& request,
                      const std::filesystem::path& folder);

class AheadCompiler {
 public:
  /// For each hot unit that a plan was previewed on.
  using Logs = std::map<const CompileUnit*, std::vector<UnitLog>>;

  explicit AheadCompiler(UserBuild& builder);

  /// For each plan, the compile that went wrong, if one did. The time limit is for each compile.
  std::vector<std::optional<Completion>> compile(const std::vector<Plan>& plans, bool watched,
                                                 Seconds time_limit, const std::stop_token& stop);
  /// For builds with the code at other addresses, which compile for themselves what fails here.
  void compile_shifted(const std::vector<Plan>& plans, Seconds time_limit,
                       const std::stop_token& stop);
  /// The logs that the plans would give for the watched functions, with no machine code made.
  /// Nothing for a plan whose compile went wrong.
  std::vector<std::optional<Logs>> preview(const std::vector<Plan>& plans, Seconds time_limit,
                                           const std::stop_token& stop);
  /// Builds compile for themselves again.
  void discard_objects() const;

  [[nodiscard]] std::size_t width() const { return width_; }

 private:
  enum class Purpose : std::uint8_t { kObjects, kShiftedObjects, kPreview };
  struct Task {
    std::size_t plan = 0;
    const CompileUnit* unit = nullptr;
    PluginPlan request;
    Completion done;
  };

  [[nodiscard]] std::vector<Task> tasks_for(const std::vector<Plan>& plans, bool watched) const;
  [[nodiscard]] std::filesystem::path folder_of(std::size_t task) const;
  void run_all(std::vector<Task>& tasks, Purpose purpose, Seconds time_limit,
               const std::stop_token& stop) const;
  void trim_cache() const;

  UserBuild& builder_;
  std::size_t width_;
};

}  // namespace truecost
