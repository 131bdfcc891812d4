#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "support/error.h"

namespace truecost {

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

bool try_to_write(const fs::path& path, std::string_view text) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), ::getpid());
  std::ofstream file(partial, std::ios::binary);
  file << text;
  file.close();
  if (file && ::rename(partial.c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  fs::remove(partial, error);
  errno = cause;
  return false;
}

void write_atomically(const fs::path& path, std::string_view text) {
  if (try_to_write(path, text)) return;
  throw Error("cannot write {}: {}; set TRUECOST_HOME to a writable folder", path.string(),
              std::generic_category().message(errno));
}

std::string file_identity(const fs::path& path) {
  struct stat file{};
  ::stat(path.c_str(), &file);
  return digest(fmt::format("{} {} {} {}.{}", path.string(), file.st_ino, file.st_size,
                            file.st_ctim.tv_sec, file.st_ctim.tv_nsec));
}

std::string folder_identity(const fs::path& folder) {
  struct statx status{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0)
    return "";
  return digest(
      fmt::format("{} {}.{}", status.stx_ino, status.stx_btime.tv_sec, status.stx_btime.tv_nsec));
}

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace truecost
