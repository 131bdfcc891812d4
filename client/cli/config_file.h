// truecost.toml: the options of `tune` and `sweep`, kept with the project.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace truecost {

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

}  // namespace truecost
