// Files beside the store that change when its plans do, so that wrappers and build tools can tell
// without asking the daemon.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace truecost {

class PlanStamps {
 public:
  explicit PlanStamps(std::filesystem::path state) : state_(std::move(state)) {}

  /// Empty files that objects depend on. A wrapper creates them, and the store dates them.
  [[nodiscard]] std::filesystem::path of_models() const { return state_ / "stamps/models"; }
  /// With no unit, that of the templates and inline functions.
  [[nodiscard]] std::filesystem::path of_plans(std::string_view compiler, std::string_view flags,
                                               std::string_view unit) const;

  /// A text that changes with any plan or model, and holds the name of every file that has a plan.
  void write_generation(const std::string& text) const;
  /// Says that it still holds, although the database has been written to.
  void confirm_generation() const { touch(state_ / "generation"); }
  /// Empty where the database has changed since, as when a backup was put in its place.
  [[nodiscard]] std::string read_generation(const std::filesystem::path& database) const;

  static void touch(const std::filesystem::path& stamp);

 private:
  std::filesystem::path state_;
};

}  // namespace truecost
