#include "client/wrapper/served/outage.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

#include "support/files.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kRetryInterval{1};
/// After a pause this long, a compile belongs to another build.
constexpr std::chrono::minutes kWarningInterval{10};

fs::file_time_type::duration age(const fs::path& marker) {
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(marker, error);
  return error ? fs::file_time_type::duration::zero() : fs::file_time_type::clock::now() - written;
}

/// Of the wrappers that fail together, one creates the marker. Returns whether this one did.
bool warn_if_first(const fs::path& marker, std::string_view warning) {
  std::error_code unwritable;
  fs::create_directories(marker.parent_path(), unwritable);
  if (age(marker) > kWarningInterval) ::unlink(marker.c_str());
  if (::mknod(marker.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno == EEXIST) return false;
  fmt::print(stderr, "truecost-cc: warning: {}\n", warning);
  return true;
}

}  // namespace

void warn_once(const fs::path& state, std::string_view warning) {
  warn_if_first(state / "warnings" / digest(warning), warning);
}

Outage::Outage(const fs::path& folder) : marker_(folder / "outage") {}

bool Outage::recent() const {
  return ::access(marker_.c_str(), F_OK) == 0 && age(marker_) < kRetryInterval;
}

void Outage::record(std::string_view cause) const {
  const std::string warning = fmt::format("compiling with the last plans, or none: {}", cause);
  if (!warn_if_first(marker_, warning) && !recent())
    ::utimensat(AT_FDCWD, marker_.c_str(), nullptr, 0);
}

void Outage::clear() const { ::unlink(marker_.c_str()); }

}  // namespace truecost::wrapper
