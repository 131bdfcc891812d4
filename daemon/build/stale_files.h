// Makes a build tool rebuild files that are up to date, with no clean step and no source touched.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "support/process/file_uses.h"

namespace truecost {

/// While this lives, the files are older than any source. Then those that no build has written
/// get their own dates back, so a file that the build does not own is left as it was.
class StaleFiles {
 public:
  explicit StaleFiles(const Paths& files);
  ~StaleFiles();
  StaleFiles(const StaleFiles&) = delete;
  StaleFiles& operator=(const StaleFiles&) = delete;

 private:
  std::map<std::filesystem::path, std::filesystem::file_time_type> dates_;
};

/// `directory`, and the build folders that the command names.
Paths build_roots(const std::filesystem::path& directory, const std::string& command);
Paths object_files_under(const Paths& roots);
bool is_under(const std::filesystem::path& file, const Paths& roots);

}  // namespace truecost
