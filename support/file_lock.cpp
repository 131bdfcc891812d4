#include "support/file_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "support/descriptor.h"
#include "support/locations.h"

namespace truecost {

bool take_lock_for_good(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), file.string());
  const struct flock whole{.l_type = F_WRLCK};
  if (::fcntl(descriptor, F_OFD_SETLK, &whole) != 0) {
    ::close(descriptor);
    return false;
  }
  // On a full disk it stays empty, which stands for this host.
  const std::string host = host_name();
  if (::ftruncate(descriptor, 0) == 0 && ::write(descriptor, host.data(), host.size()) > 0)
    ::fsync(descriptor);
  return true;
}

bool is_unlocked(const std::filesystem::path& file) {
  const Descriptor lock(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock holder{.l_type = F_RDLCK};
  return lock && ::fcntl(lock.get(), F_OFD_GETLK, &holder) == 0 && holder.l_type == F_UNLCK;
}

}  // namespace truecost
