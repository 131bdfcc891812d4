// truecost.toml: the options of `tune` and `sweep`, and what the project's builds take.
#pragma once

#include <filesystem>
#include <string>
#include <vector>
#include "support/locations.h"

namespace truecost {

/// The keys that are no options: the wrapper reads them.
inline constexpr const char* kModelKey = "--model";
inline constexpr const char* kPlanKey = "--plan";
inline constexpr const char* kProjectKey = "--project";

struct ConfigEntry {
  /// The key as the command line spells it, such as "--max-trials".
  std::string option;
  /// As they would be typed; several for a list.
  std::vector<std::string> values;
  /// Such as "truecost.toml:3".
  std::string place;
};

/// Throws Error, with file and line, unless it is TOML whose keys hold plain values or lists.
std::vector<ConfigEntry> read_config(const std::filesystem::path& file);

/// Throws Error unless the key is absent, true or false.
bool allows_model(const std::vector<ConfigEntry>& entries);

/// The committed plan file that it names, which need not exist; empty if it names none. Throws
/// Error for a broken file.
std::filesystem::path plan_named_in(const std::filesystem::path& config);

}  // namespace truecost
