#include "client/wrapper/outage.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kRetryInterval{1};
/// After a pause this long, a compile belongs to another build.
constexpr std::chrono::minutes kWarningInterval{10};

}  // namespace

Outage::Outage(const fs::path& folder) : marker_(folder / "outage") {}

fs::file_time_type::duration Outage::age() const {
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(marker_, error);
  return error ? fs::file_time_type::duration::zero() : fs::file_time_type::clock::now() - written;
}

bool Outage::recent() const {
  return ::access(marker_.c_str(), F_OK) == 0 && age() < kRetryInterval;
}

void Outage::record(std::string_view cause) const {
  if (age() > kWarningInterval) clear();
  // Of the wrappers that fail together, one creates the file.
  if (::mknod(marker_.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) == 0 || errno != EEXIST) {
    fmt::print(stderr, "truecost-cc: warning: compiling without tuning: {}\n", cause);
  } else if (!recent()) {
    ::utimensat(AT_FDCWD, marker_.c_str(), nullptr, 0);
  }
}

void Outage::clear() const { ::unlink(marker_.c_str()); }

}  // namespace truecost::wrapper
