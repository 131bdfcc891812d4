#include "support/process/isolation.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/descriptor.h"

namespace truecost {
namespace {

bool write_to(const char* path, std::string_view text) {
  const Descriptor file(::open(path, O_WRONLY | O_CLOEXEC));
  return std::cmp_equal(::write(file.get(), text.data(), text.size()), text.size());
}

bool forbid_writes() {
  // The kernel's mount_attr, which glibc has only from 2.36. The first field holds the flags to
  // set.
  const std::array<std::uint64_t, 4> attributes = {MS_RDONLY};
  return ::syscall(SYS_mount_setattr, AT_FDCWD, "/", AT_RECURSIVE, attributes.data(),
                   sizeof attributes) == 0;
}

// A guard against accidents, and no security boundary.
bool forbid_sockets() {
  std::array<sock_filter, 4> filter = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{.len = filter.size(), .filter = filter.data()};
  // Without the flag, some kernels turn on a mitigation that slows loads after stores.
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0;
}

}  // namespace

Isolation::Isolation(StandIns stand_ins)
    : stand_ins_(std::move(stand_ins)),
      user_map_(fmt::format("{0} {0} 1", ::geteuid())),
      group_map_(fmt::format("{0} {0} 1", ::getegid())) {}

bool Isolation::enter() const {
  const auto bind = [](const StandIns::value_type& entry) {
    return ::mount(entry.second.c_str(), entry.first.c_str(), nullptr, MS_BIND, nullptr) == 0;
  };
  return ::unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC) == 0 &&
         write_to("/proc/self/setgroups", "deny") && write_to("/proc/self/uid_map", user_map_) &&
         write_to("/proc/self/gid_map", group_map_) && std::ranges::all_of(stand_ins_, bind) &&
         forbid_writes() && forbid_sockets();
}

}  // namespace truecost
