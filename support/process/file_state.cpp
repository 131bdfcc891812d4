#include "support/process/file_state.h"

#include <sys/stat.h>
#include <xxhash.h>

#include <fstream>
#include <string>

namespace truecost {
namespace {

constexpr std::int64_t kMostBytesToDigest = std::int64_t{64} << 20;

std::chrono::nanoseconds since_epoch(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

FileStatus FileStatus::of(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return {};
  return {.inode = status.st_ino,
          .size = status.st_size,
          .modified = since_epoch(status.st_mtim),
          .changed = since_epoch(status.st_ctim),
          .regular = S_ISREG(status.st_mode)};
}

FileState FileState::of(const std::filesystem::path& file) {
  FileState state{.status = FileStatus::of(file)};
  if (!state.status.regular || state.status.size > kMostBytesToDigest) return state;
  std::string bytes(state.status.size, '\0');
  if (std::ifstream(file).read(bytes.data(), state.status.size))
    state.digest = XXH3_64bits(bytes.data(), bytes.size());
  return state;
}

bool FileState::has_same_contents(const FileState& other) const {
  return digest == other.digest && status.size == other.status.size &&
         (digest || status.modified == other.status.modified);
}

}  // namespace truecost
