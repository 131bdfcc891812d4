#include "client/config/project_config.h"

#include "client/config/config_file.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> nearest_config(fs::path folder) {
  for (std::error_code unreadable;; folder = folder.parent_path()) {
    if (fs::exists(folder / kConfigName, unreadable)) return folder / kConfigName;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

}  // namespace

std::optional<fs::path> project_config(const fs::path& source) {
  const auto file = nearest_config(fs::weakly_canonical(fs::absolute(source)).parent_path());
  return file ? file : nearest_config(fs::current_path());
}

}  // namespace truecost
