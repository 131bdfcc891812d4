#include "support/process/file_uses.h"

#include <algorithm>

namespace truecost {

bool is_under(const std::filesystem::path& file, const Paths& roots) {
  return std::ranges::any_of(roots, [&](const std::filesystem::path& root) {
    return std::ranges::mismatch(root, file).in1 == root.end();
  });
}

bool FileUses::wrote(const std::filesystem::path& file) const {
  for (std::filesystem::path part = file; part.has_relative_path(); part = part.parent_path()) {
    if (written.contains(part)) return true;
  }
  std::error_code missing;
  return written.contains(std::filesystem::canonical(file, missing));
}

}  // namespace truecost
