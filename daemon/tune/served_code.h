#pragma once

#include <optional>

#include "daemon/build/snapshot.h"

namespace truecost {

/// A program or library in the tree that does not hold the code that was confirmed, if there is
/// one. Only with `reproducible` must the machine code be the same: in such a build, compiling
/// again has been seen to give the same code.
std::optional<std::filesystem::path> unconfirmed_image(const Snapshot& confirmed,
                                                       const Snapshot& untuned, bool reproducible);

}  // namespace truecost
