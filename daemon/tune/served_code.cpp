#include "daemon/tune/served_code.h"

#include <algorithm>

namespace truecost {

std::optional<std::filesystem::path> unconfirmed_image(const Snapshot& confirmed,
                                                       const Snapshot& untuned, bool reproducible) {
  for (const auto& [file, wanted] : confirmed.images()) {
    const BinaryImage built(file);
    if (built.code_hash() == wanted.code_hash()) continue;
    if (built.code_hash() == untuned.images().at(file).code_hash()) return file;
    // Stripping can take the stamps, and move the code.
    if (built.comments().empty()) continue;
    const std::set<std::string> stamps = stamps_in(built);
    if (!std::ranges::includes(stamps, stamps_in(wanted))) return file;
    // Further stamps are those of cold files, which a job builds with no plan.
    if (reproducible && !built.stripped() && stamps == stamps_in(wanted)) return file;
  }
  return std::nullopt;
}

}  // namespace truecost
