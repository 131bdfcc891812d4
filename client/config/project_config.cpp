#include "client/config/project_config.h"

#include <algorithm>

#include "support/locations.h"

namespace truecost {

namespace fs = std::filesystem;

std::vector<fs::path> configs_around(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::path above : {folder, fs::current_path()}) {
    for (std::error_code unreadable;; above = above.parent_path()) {
      const fs::path file = above / kConfigName;
      if (std::ranges::count(files, file) == 0 && fs::exists(file, unreadable))
        files.push_back(file);
      if (!above.has_relative_path()) break;
    }
  }
  return files;
}

std::vector<fs::path> configs_of_source(const fs::path& source) {
  return configs_around(fs::weakly_canonical(fs::absolute(source)).parent_path());
}

}  // namespace truecost
