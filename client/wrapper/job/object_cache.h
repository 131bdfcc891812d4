// A job's objects, compiled ahead of its builds: the daemon has several candidates compiled side by
// side, each from the front end's saved output, and a build then only takes them from here.
#pragma once

#include <cstdint>
#include <filesystem>

#include "client/wrapper/command/compile.h"

namespace truecost::wrapper {

class ObjectCache {
 public:
  enum class Form : std::uint8_t { kPlain, kShifted, kPatchable };

  /// `compile` must be separable; see Invocation::steps.
  ObjectCache(std::filesystem::path folder, const Compile& compile, const PluginPlan& plan,
              Form form);

  /// Compiles the sources whose objects are missing. It writes nothing outside the cache.
  [[nodiscard]] WaitStatus fill() const;
  /// Compiles all sources, also to patchable objects, and leaves their compiles paused in the
  /// folder.
  [[nodiscard]] WaitStatus fill_and_pause(const std::filesystem::path& folder) const;
  /// Only optimizes the watched functions, for their logs.
  [[nodiscard]] WaitStatus preview(const std::filesystem::path& log_directory) const;

  /// Does the command's work with cached objects. Nothing when any is missing.
  [[nodiscard]] std::optional<WaitStatus> deliver(const std::filesystem::path& log_directory) const;
  /// With it, the command's compiles share what they have certified.
  [[nodiscard]] std::string certificates_option() const {
    return "-truecost-certificates=" + certificates_.string();
  }
  /// After an ordinary compile: keeps the dependency file, which build tools expect every time.
  void keep_dependency_file() const;
  /// After an ordinary compile with no plan. Some builds compile every file every time; once a
  /// command has given the same object twice, deliver() does its work.
  void keep_if_repeated(const std::filesystem::path& log_directory) const;

 private:
  struct Part {
    /// The compile of this source alone.
    Compile compile;
    PluginPlan plan;
    std::filesystem::path bitcode;
    /// Holds the object, and a folder of logs.
    std::filesystem::path entry;
  };

  [[nodiscard]] WaitStatus fill(const Part& part, Arguments plugin_options) const;
  [[nodiscard]] WaitStatus optimize(const Part& part, const std::filesystem::path& log_directory,
                                    const Arguments& plugin_options, const Arguments& output) const;

  std::filesystem::path folder_;
  const Compile& compile_;
  const SeparateSteps& steps_;
  Form form_;
  std::filesystem::path dependencies_;
  std::filesystem::path certificates_;
  std::vector<Part> parts_;
};

}  // namespace truecost::wrapper
