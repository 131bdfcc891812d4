#pragma once

namespace SQLite {
class Database;
}

namespace truecost {

/// Writes the jobs of a store of schema 8 in their one form, and gives each plan to the project of
/// the folder that its job ran in.
void move_into_projects(SQLite::Database& database);

}  // namespace truecost
