// The store's tables and their migrations.
#pragma once

#include <SQLiteCpp/Database.h>

#include <span>
#include <string_view>

namespace truecost {

/// Earlier stores hold what commands printed, and most secrets that were typed in them.
inline constexpr int kFirstPrivateSchema = 8;

/// Step N takes a store from version N to N + 1. A released step is never edited.
std::span<const std::string_view> migrations();

/// 0 for an empty file. Throws Error when it is not our database, or is newer than `steps`.
int schema_version(const SQLite::Database& database, const std::string& file,
                   std::span<const std::string_view> steps);

/// Brings a store up to date in one transaction, so that a failure leaves it as it was. Returns
/// the version that it had.
int migrate(SQLite::Database& database, std::span<const std::string_view> steps);

}  // namespace truecost
