#pragma once

#include <filesystem>
#include <memory>

namespace SQLite {
class Database;
}

namespace truecost {

/// Never changes the file, needs no room on its disk, and reads an older one through a migrated
/// copy. Throws Error when the file is not our database, or is from a newer version.
std::unique_ptr<SQLite::Database> open_for_reading(const std::filesystem::path& file,
                                                   bool for_several_threads);

/// Whether a result code of SQLite's may come from a full disk.
bool lacks_room(int status);

}  // namespace truecost
