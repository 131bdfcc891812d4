// Makes a build tool rebuild files that are up to date, with no clean step and no source touched.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "support/process/file_uses.h"

namespace truecost {

/// The folders in which a build command keeps what it makes.
class BuildFolders {
 public:
  /// `directory`, and the build folders that the command names.
  BuildFolders(const std::filesystem::path& directory, const std::string& command);

  [[nodiscard]] bool hold(const std::filesystem::path& file) const {
    return is_under(file, roots_);
  }
  [[nodiscard]] Paths objects() const;
  /// The programs and shared libraries, outside hidden folders.
  [[nodiscard]] Paths programs() const;
  /// The regular files that have the name of one of these.
  [[nodiscard]] Paths namesakes_of(const Paths& files) const;
  /// No date is older than its source's, as in a tree from a reproducible archive.
  [[nodiscard]] bool has_ancient_source(const std::filesystem::path& object) const;

 private:
  Paths roots_;
  std::set<std::string> ancient_stems_;
};

/// While this lives, the files are older than any source, or else out of sight. Then those that no
/// build has written are put back as they were.
class StaleFiles {
 public:
  StaleFiles(const Paths& files, const BuildFolders& folders);
  ~StaleFiles();
  StaleFiles(const StaleFiles&) = delete;
  StaleFiles& operator=(const StaleFiles&) = delete;

 private:
  std::map<std::filesystem::path, std::filesystem::file_time_type> dates_;
  Paths set_aside_;
};

}  // namespace truecost
