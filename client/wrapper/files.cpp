#include "client/wrapper/files.h"

#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "models/error.h"

namespace truecost::wrapper {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) return std::nullopt;
  std::string text(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(text.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return text;
}

void write_atomically(const fs::path& path, std::string_view text) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), ::getpid());
  std::ofstream file(partial, std::ios::binary);
  file << text;
  file.close();
  if (file && ::rename(partial.c_str(), path.c_str()) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  fs::remove(partial, error);
  throw Error("cannot write {}: {}; set TRUECOST_HOME to a writable folder", path.string(), cause);
}

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace truecost::wrapper
