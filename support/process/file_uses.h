// What a command, with all that it started, did to files.
#pragma once

#include <filesystem>
#include <set>

namespace truecost {

using Paths = std::set<std::filesystem::path>;

bool is_under(const std::filesystem::path& file, const Paths& roots);

struct FileUses {
  /// Regular files that it read or executed.
  Paths read;
  /// What it created, wrote, replaced or removed.
  Paths written;
  /// Those of them that it had read before, and left with other contents.
  Paths rewritten;
  /// What it gave a new date.
  Paths touched;
  /// What something else changed after the command had read it.
  Paths changed_by_others;
  /// It started a program such as sudo, which cannot gain its rights in a traced command.
  bool lacked_rights = false;

  /// Also through a link, or by renaming a folder above it.
  [[nodiscard]] bool wrote(const std::filesystem::path& file) const;
};

}  // namespace truecost
