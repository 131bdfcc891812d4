// Finds a compiler, and its name and version.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace truecost {

struct CompilerIdentity {
  /// "clang", "flang", or what another compiler calls itself.
  std::string name;
  /// Such as "22.1.8"; empty if it gives none.
  std::string version;

  /// From what `--version` prints.
  static CompilerIdentity parse(const std::string& banner);

  [[nodiscard]] bool is_llvm() const { return name == "clang" || name == "flang"; }
  /// It has the major version that the plugin was built for.
  [[nodiscard]] bool loads_plugin() const;
  /// Such as "clang 22.1.8".
  [[nodiscard]] std::string describe() const;
};

/// Searches PATH as a shell does, but passes over links to truecost-cc, and over `avoid` if there
/// is another.
std::optional<std::filesystem::path> find_compiler(const std::string& name,
                                                   const std::filesystem::path& avoid = {});

/// Runs `compiler --version`, and keeps the answer in `cache` until the compiler's file changes.
CompilerIdentity identify_compiler(const std::filesystem::path& compiler,
                                   const std::filesystem::path& cache);

}  // namespace truecost
