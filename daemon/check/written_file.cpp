#include "daemon/check/written_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "support/error.h"
#include "support/printable.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;

constexpr std::uintmax_t kMaxBytes = std::uintmax_t{1} << 30;
/// File times advance with the kernel's tick, which is at most 10 ms.
constexpr nanoseconds kFileClockStep = std::chrono::milliseconds(11);

/// The status time, which a program cannot set back as it can the modification time.
std::optional<nanoseconds> last_change(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::chrono::seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec);
}

}  // namespace

void WrittenFile::prepare() {
  std::error_code left_in_place;
  if (created_by_run_) fs::remove(path_, left_in_place);
  changed_before_run_ = last_change(path_);
  absent_before_run_ = !fs::exists(fs::symlink_status(path_, left_in_place));
  if (!changed_before_run_) return;
  const nanoseconds age =
      std::chrono::system_clock::now().time_since_epoch() - *changed_before_run_;
  std::this_thread::sleep_for(std::min(kFileClockStep - age, kFileClockStep));
}

std::optional<std::string> WrittenFile::read() {
  const std::optional<nanoseconds> changed = last_change(path_);
  if (!changed || changed == changed_before_run_) return std::nullopt;
  const std::string name = printable(path_.string());
  if (!fs::is_regular_file(path_)) throw Error("--compare takes a file, and {} is none", name);
  created_by_run_ |= absent_before_run_;

  const std::uintmax_t size = fs::file_size(path_);
  if (size > kMaxBytes) {
    throw Error("{} is larger than the 1 GiB that --compare takes; use --check with cmp", name);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path_).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Error("cannot read {} to compare it; check its permissions", name);
  }
  return bytes;
}

}  // namespace truecost
