// Finds a compiler, and its name and version.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace truecost {

struct CompilerIdentity {
  /// "clang", "flang", or what another compiler calls itself.
  std::string name;
  /// Such as "22.1.8"; empty if it gives none.
  std::string version;

  /// Such as "rustc 1.95.0", where this compiler only optimizes what that one has written.
  std::string front_end;

  /// From what `--version` prints.
  static CompilerIdentity parse(const std::string& banner);

  [[nodiscard]] bool is_llvm() const { return name == "clang" || name == "flang"; }
  /// 0 if it gives no version.
  [[nodiscard]] int major_version() const {
    return static_cast<int>(std::strtol(version.c_str(), nullptr, 10));
  }
  [[nodiscard]] std::filesystem::path plugin() const;
  /// Those that load it.
  [[nodiscard]] std::vector<std::string> plugin_flags() const;
  /// Its version is one that a plugin can be built for.
  [[nodiscard]] bool loads_plugin() const;
  /// Such as "clang 22.1.8".
  [[nodiscard]] std::string describe() const;
};

/// Searches PATH as a shell does, but passes over links to truecost-cc, and over `avoid` if there
/// is another.
std::optional<std::filesystem::path> find_compiler(const std::string& name,
                                                   const std::filesystem::path& avoid = {});

/// What the compiler prints for that option. It is kept in `cache` until the compiler's file
/// changes.
std::string version_text(const std::filesystem::path& compiler, const char* option,
                         const std::filesystem::path& cache);

CompilerIdentity identify_compiler(const std::filesystem::path& compiler,
                                   const std::filesystem::path& cache);

}  // namespace truecost
