#include "support/process/file_calls.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <climits>
#include <cstddef>
#include <optional>

#include "support/descriptor.h"

namespace truecost {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
// No call has this, so none is seen.
constexpr std::uint32_t kArchitecture = 0;
#endif

// From Linux 6.6 on, this has the caller and the listener take turns on one CPU, which is faster.
constexpr unsigned long kSetListenerFlags = SECCOMP_IOW(4, std::uint64_t);
constexpr unsigned long kWakeOnSameCpu = 1;

/// Where a system call names a file, by the places of its arguments.
struct PathArgument {
  int number = 0;
  /// Nothing: the flags that follow the path tell.
  std::optional<FileCall> call;
  int path = 0;
  /// The path is relative to the descriptor before it.
  bool at_folder = false;
};

constexpr auto kPathArguments = std::to_array<PathArgument>({
    {SYS_openat, {}, 1, true},
    {SYS_openat2, {}, 1, true},
    {SYS_execve, FileCall::kExecute, 0},
    {SYS_truncate, FileCall::kWrite, 0},
    {SYS_utimensat, FileCall::kTouch, 1, true},
    {SYS_unlinkat, FileCall::kReplace, 1, true},
    {SYS_linkat, FileCall::kReplace, 3, true},
    {SYS_symlinkat, FileCall::kReplace, 2, true},
    {SYS_renameat2, FileCall::kReplace, 1, true},
    {SYS_renameat2, FileCall::kReplace, 3, true},
#ifdef SYS_renameat
    {SYS_renameat, FileCall::kReplace, 1, true},
    {SYS_renameat, FileCall::kReplace, 3, true},
#endif
#ifdef SYS_open
    {SYS_open, {}, 0},
    {SYS_creat, FileCall::kWrite, 0},
    {SYS_unlink, FileCall::kReplace, 0},
    {SYS_link, FileCall::kReplace, 1},
    {SYS_symlink, FileCall::kReplace, 1},
    {SYS_rename, FileCall::kReplace, 0},
    {SYS_rename, FileCall::kReplace, 1},
#endif
});

auto file_call_filter(const char* first_program) {
  constexpr std::uint8_t kCalls = kPathArguments.size();
  constexpr std::size_t kSteps = 3 + kCalls + 7;
  std::array<sock_filter, kSteps> filter{};
  std::size_t step = 0;
  const auto load = [&](std::uint32_t offset) {
    filter[step++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
  };
  const auto jump = [&](std::uint16_t test, std::uint32_t value, std::size_t yes, std::size_t no) {
    ++step;
    filter[step - 1] = {static_cast<std::uint16_t>(BPF_JMP | test | BPF_K),
                        static_cast<std::uint8_t>(yes - step), static_cast<std::uint8_t>(no - step),
                        value};
  };
  constexpr std::size_t kExec = kSteps - 6;
  constexpr std::size_t kOpenAt = kSteps - 4;
  constexpr std::size_t kHold = kSteps - 2;
  constexpr std::size_t kAllow = kSteps - 1;
  load(offsetof(seccomp_data, arch));
  jump(BPF_JEQ, kArchitecture, step + 1, kAllow);
  load(offsetof(seccomp_data, nr));
  for (const PathArgument& argument : kPathArguments) {
    const std::size_t unless_open = argument.number == SYS_execve ? kExec : kHold;
    jump(BPF_JEQ, argument.number, argument.number == SYS_openat ? kOpenAt : unless_open, step + 1);
  }
  filter[step++] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  load(offsetof(seccomp_data, args[0]));
  jump(BPF_JEQ, reinterpret_cast<std::uintptr_t>(first_program), kAllow, kHold);
  // The supervisor, which is under this filter too, opens /proc when nobody may be listening.
  load(offsetof(seccomp_data, args[2]));
  jump(BPF_JSET, O_DIRECTORY | O_PATH, kAllow, kHold);
  filter[kHold] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  filter[kAllow] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  return filter;
}

FileCall call_of_open(std::uint64_t flags) {
  if ((flags & (O_TRUNC | O_EXCL)) != 0) return FileCall::kWrite;
  if ((flags & O_ACCMODE) == O_RDONLY) return FileCall::kRead;
  if ((flags & O_ACCMODE) == O_RDWR)
    return (flags & O_CREAT) != 0 ? FileCall::kUpdateOrCreate : FileCall::kUpdate;
  // That is how `touch` opens a file.
  return (flags & (O_NONBLOCK | O_APPEND)) == O_NONBLOCK ? FileCall::kTouch : FileCall::kAmend;
}

void show_files(const seccomp_notif& held,
                const std::function<void(FileCall, const std::filesystem::path&)>& see) {
  const Descriptor memory(
      ::open(fmt::format("/proc/{}/mem", held.pid).c_str(), O_RDONLY | O_CLOEXEC));
  const auto fetch = [&](void* value, std::size_t size, std::uint64_t address) {
    return ::pread(memory.get(), value, size, static_cast<off_t>(address)) > 0;
  };
  const auto& values = held.data.args;
  for (const PathArgument& argument : kPathArguments) {
    if (argument.number != held.data.nr) continue;
    std::array<char, PATH_MAX + 1> name{};
    if (!fetch(name.data(), PATH_MAX, values[argument.path])) continue;
    std::filesystem::path file = name.data();
    if (file.is_relative()) {
      const int folder =
          argument.at_folder ? static_cast<int>(values[argument.path - 1]) : AT_FDCWD;
      const std::string link = folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder);
      std::error_code gone;
      file = std::filesystem::read_symlink(fmt::format("/proc/{}/{}", held.pid, link), gone) / file;
      if (file.is_relative()) continue;
    }
    std::uint64_t flags = values[argument.path + 1];
    if (argument.number == SYS_openat2 && !fetch(&flags, sizeof flags, flags)) continue;
    see(argument.call.value_or(call_of_open(flags)), file);
  }
}

void let_go(int listener, const seccomp_notif& held) {
  seccomp_notif_resp answer{.id = held.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

}  // namespace

int hold_file_calls(const char* first_program) {
  // Linux 5.5 is the first that can let a held call go on, and 5.6 the first with this call.
  if (::syscall(SYS_openat2, AT_FDCWD, nullptr, nullptr, 0) != 0 && errno == ENOSYS) return -1;
  std::array filter = file_call_filter(first_program);
  const sock_fprog program{.len = filter.size(), .filter = filter.data()};
  // Without the second flag, some kernels turn on a mitigation that slows loads after stores.
  // SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, which headers before Linux 5.19 lack.
  constexpr unsigned kWaitKillable = 1U << 5;
  constexpr unsigned kFlags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  const auto install = [&](unsigned flags) {
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  };
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
  // From Linux 5.19 on, a signal need not interrupt a call while we look at it.
  int listener = install(kFlags | kWaitKillable);
  if (listener < 0) listener = install(kFlags);
  ::ioctl(listener, kSetListenerFlags, kWakeOnSameCpu);
  return listener;
}

void pass_file_call(int listener,
                    const std::function<void(FileCall, const std::filesystem::path&)>& see) {
  seccomp_notif held{};
  if (::ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held) != 0) return;
  show_files(held, see);
  let_go(listener, held);
}

void pass_file_call(int listener) {
  seccomp_notif held{};
  if (::ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held) == 0) let_go(listener, held);
}

}  // namespace truecost
