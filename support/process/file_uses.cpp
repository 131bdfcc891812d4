#include "support/process/file_uses.h"

namespace truecost {

bool FileUses::wrote(const std::filesystem::path& file) const {
  for (std::filesystem::path part = file; part.has_relative_path(); part = part.parent_path()) {
    if (written.contains(part)) return true;
  }
  std::error_code missing;
  return written.contains(std::filesystem::canonical(file, missing));
}

}  // namespace truecost
