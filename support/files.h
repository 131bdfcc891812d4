// Reading, hashing and writing the files that many wrappers use at once.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace truecost {

/// Nothing when the file cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// A reader sees all of the text or no file. Creates the folder. On failure, errno says why.
bool try_to_write(const std::filesystem::path& path, std::string_view text);
/// The same, but throws Error.
void write_atomically(const std::filesystem::path& path, std::string_view text);

/// A digest that changes whenever the file is replaced or written.
std::string file_identity(const std::filesystem::path& path);

/// One that stays the same for as long as the folder exists, also when it is moved. Empty where the
/// file system cannot tell it from one that was removed.
std::string folder_identity(const std::filesystem::path& folder);

/// 32 hexadecimal digits.
std::string digest(std::string_view text);

}  // namespace truecost
