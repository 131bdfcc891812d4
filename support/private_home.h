// Keeps the home from other users. It holds private code, commands and paths.
//
// None of these fails: a build needs no home, and whatever does need it reports what is wrong.
#pragma once

#include <filesystem>

#include "support/locations.h"

namespace truecost {

/// Call before writing there. Creates the folders that are missing, and closes those that exist.
void create_private_home(const Locations& locations);

/// Creates nothing. A folder that the user named, and that holds other things too, keeps its mode;
/// only our entries in it are closed.
void close_home_to_others(const Locations& locations);

/// Takes away all rights but the owner's.
void close_to_others(const std::filesystem::path& path);

}  // namespace truecost
