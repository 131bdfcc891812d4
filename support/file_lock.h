// A lock that lasts as long as its process, however that ends.
#pragma once

#include <filesystem>

namespace truecost {

/// False when another process has it. Otherwise the file then holds this host's name. Throws
/// std::system_error when the file cannot be opened.
bool take_lock_for_good(const std::filesystem::path& file);

/// False also where that cannot be told.
bool is_unlocked(const std::filesystem::path& file);

}  // namespace truecost
