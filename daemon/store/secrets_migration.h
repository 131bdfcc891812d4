#pragma once

#include <SQLiteCpp/Database.h>

namespace truecost {

/// Takes out of a store of schema 7 what is no longer kept: the output that messages quote, and the
/// secrets in commands. The jobs' environments are unknown, so this process's stands in for them.
void remove_stored_secrets(SQLite::Database& database);

}  // namespace truecost
