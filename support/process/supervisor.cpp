// The supervisor is a fork of a threaded process that never calls exec, so from keep() on nothing
// may allocate, lock or throw.
#include "support/process/supervisor.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstring>

#include "support/process/file_calls.h"
#include "support/spawn.h"

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

/// Between SIGTERM and SIGKILL: time for make and compilers to remove half-written files.
constexpr std::chrono::milliseconds kGrace{500};
/// The supervisor's end of the line to us, after the three standard streams.
constexpr int kLine = 3;
constexpr int kHeld = 4;

std::atomic<int> held_open = -1;

struct Message {
  Supervisor::Report report;
  /// What could not be done, as a literal, whose address is the same on both sides of a fork.
  const char* failed_step = nullptr;
  int error = 0;
};

struct Launch {
  const Surroundings& surroundings;
  std::array<int, kHeld + 1> descriptors;
  std::array<const char*, 4> arguments;
  std::vector<const char*> environment;
  bool trace_files = false;
  Ptraced ptraced = Ptraced::kNo;
};

/// One byte on the line, which may carry a descriptor.
class Handover {
 public:
  void send(int descriptor) {
    if (descriptor < 0) {
      header_.msg_controllen = 0;
    } else {
      cmsghdr* rights = CMSG_FIRSTHDR(&header_);
      *rights = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
      std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    ::sendmsg(kLine, &header_, MSG_NOSIGNAL);
  }

  Descriptor receive(int line) {
    int descriptor = -1;
    if (TEMP_FAILURE_RETRY(::recvmsg(line, &header_, MSG_CMSG_CLOEXEC)) == 1 &&
        header_.msg_controllen > 0) {
      std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&header_)), sizeof descriptor);
    }
    return Descriptor(descriptor);
  }

 private:
  char byte_ = 0;
  iovec data_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr header_{.msg_iov = &data_,
                 .msg_iovlen = 1,
                 .msg_control = control_.data(),
                 .msg_controllen = control_.size()};
};

/// Not _exit, in which a sanitizer would act on the state of threads that the fork left behind.
[[noreturn]] void end(int status) {
  ::syscall(SYS_exit_group, status);
  __builtin_unreachable();
}

[[noreturn]] void leave(const Message& message) {
  ::send(kLine, &message, sizeof message, MSG_NOSIGNAL);
  end(0);
}

void require(bool done, const char* step) {
  if (!done) leave({.failed_step = step, .error = errno});
}

void keep_only(std::array<int, kHeld + 1> descriptors) {
  // Out of the way first, since one of them may have the number that another is to get.
  for (int& descriptor : descriptors) descriptor = ::fcntl(descriptor, F_DUPFD, kHeld + 1);
  for (int number = 0; number <= kHeld; ++number) {
    if (::dup3(descriptors[number], number, number >= kLine ? O_CLOEXEC : 0) < 0) end(1);
  }
  ::closefrom(kHeld + 1);
}

std::optional<rlimit>& first_descriptor_limit() {
  static constinit std::optional<rlimit> limit;
  return limit;
}

void enter(const Surroundings& surroundings) {
  if (const std::optional<rlimit>& limit = first_descriptor_limit())
    ::setrlimit(RLIMIT_NOFILE, &*limit);
  require(surroundings.directory.empty() || ::chdir(surroundings.directory.c_str()) == 0,
          "enter the folder");
  ::umask(surroundings.umask);
  if (surroundings.stack_limit) {
    rlimit limit{};
    ::getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = std::min<rlim_t>(*surroundings.stack_limit, limit.rlim_max);
    require(::setrlimit(RLIMIT_STACK, &limit) == 0, "set the stack limit");
  }
  if (!surroundings.cpus.empty()) {
    cpu_set_t cpus{};
    for (const unsigned cpu : surroundings.cpus) CPU_SET(cpu, &cpus);
    require(::sched_setaffinity(0, sizeof cpus, &cpus) == 0, "use the caller's CPUs");
  }
  require(!surroundings.isolation || surroundings.isolation->enter(),
          "make a user namespace with a private view of files");
}

/// Reaps the children that have exited, and says whether any is left.
bool children_remain() {
  pid_t reaped = 0;
  while ((reaped = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped == 0;
}

void drain_signals(int child_signals) {
  signalfd_siginfo ignored;
  while (::read(child_signals, &ignored, sizeof ignored) > 0) {
  }
}

/// The shell's status; nothing when the line closes first.
std::optional<int> wait_for_shell(pid_t shell, int child_signals) {
  std::array<pollfd, 2> events = {{{child_signals, POLLIN}, {kLine, POLLIN}}};
  while (events[1].revents == 0) {
    ::poll(events.data(), events.size(), -1);
    drain_signals(child_signals);
    int status = 0;
    for (pid_t reaped = 0; (reaped = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (reaped == shell) return status;
    }
  }
  return std::nullopt;
}

void ask_to_end(pid_t group, int child_signals, int file_calls) {
  ::kill(-group, SIGTERM);
  std::array<pollfd, 3> events = {{{child_signals, POLLIN}, {kLine, 0}, {-1, POLLIN}}};
  const Clock::time_point deadline = Clock::now() + kGrace;
  for (auto now = Clock::now(); now < deadline && children_remain(); now = Clock::now()) {
    const timespec left{.tv_nsec = std::chrono::nanoseconds(deadline - now).count()};
    ::ppoll(events.data(), events.size(), &left, nullptr);
    drain_signals(child_signals);
    if ((events[2].revents & POLLIN) != 0) pass_file_call(file_calls);
    if (events[1].revents == 0) continue;
    // The daemon has died, and with it whoever let the command's calls go on.
    events[1].fd = -1;
    events[2].fd = file_calls;
  }
}

/// Says whether it killed any. Only our own children are signalled: until we reap one, its id
/// cannot pass to another process.
bool kill_children() {
  const Descriptor processes(::open("/proc", O_RDONLY | O_DIRECTORY));
  alignas(dirent64) std::array<char, 4096> entries;
  bool killed = false;
  for (ssize_t size = 0; (size = ::getdents64(processes.get(), &entries, entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      at += entry->d_reclen;
      pid_t pid = 0;
      std::from_chars(entry->d_name, entry->d_name + std::strlen(entry->d_name), pid);
      if (pid > 0 && ::waitpid(pid, nullptr, WNOHANG) == 0 && ::kill(pid, SIGKILL) == 0) {
        ::waitpid(pid, nullptr, 0);
        killed = true;
      }
    }
  }
  return killed;
}

Seconds to_seconds(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

[[noreturn]] void keep(const Launch& launch) {
  sigset_t signals;
  sigfillset(&signals);
  ::sigprocmask(SIG_SETMASK, &signals, nullptr);
  ::signal(SIGCHLD, SIG_DFL);
  ::setsid();
  ::prctl(PR_SET_NAME, "truecost-supervisor");
  keep_only(launch.descriptors);
  const int file_calls = launch.trace_files ? hold_file_calls(launch.arguments[0]) : -1;
  if (launch.trace_files) Handover().send(file_calls);
  char go = 0;
  if (::read(kLine, &go, 1) != 1) leave({.report = {.interrupted = true}});

  require(::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "adopt orphans");
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  const int child_signals = ::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  require(child_signals >= 0, "watch for signals");
  enter(launch.surroundings);
  require(launch.ptraced == Ptraced::kNo || stop_at_code_mappings(), "set a seccomp filter");

  const Clock::time_point start = Clock::now();
  const auto [shell, error] = spawn(
      launch.arguments.data(),
      {.environment = launch.environment.data(), .reset_signals = true, .leads = Leads::kGroup});
  if (error != 0) leave({.failed_step = "start /bin/sh", .error = error});
  const std::optional<int> status = wait_for_shell(shell, child_signals);
  const Seconds wall = Clock::now() - start;

  if (!status) ask_to_end(shell, child_signals, file_calls);
  // Each round orphans the next generation, which then is ours.
  while (children_remain() && kill_children()) {
  }
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  leave({.report = {.status = status.value_or(0),
                    .wall = wall,
                    .cpu_time = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
                    .peak_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) << 10,
                    .interrupted = !status}});
}

}  // namespace

Supervisor::Supervisor(const Command& command, const std::array<int, 3>& streams, Ptraced ptraced)
    : directory_(command.surroundings.directory) {
  std::array<int, 2> ends = {-1, -1};
  ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  line_ = Descriptor(ends[0], "socketpair");
  Descriptor far_end(ends[1]);

  const int held = held_open;
  const Launch launch{.surroundings = command.surroundings,
                      .descriptors = {streams[0], streams[1], streams[2], far_end.get(),
                                      held < 0 ? far_end.get() : held},
                      .arguments = {"/bin/sh", "-c", command.text.c_str(), nullptr},
                      .environment = c_strings(command.surroundings.environment),
                      .trace_files = command.trace_files,
                      .ptraced = ptraced};

#ifdef TRUECOST_SANITIZED
  // A sanitizer's own locks are released in the child only by fork.
  pid_ = ::fork();
#else
  // Unlike fork, _Fork does not run the handlers that libraries such as gRPC have registered.
  pid_ = ::_Fork();
#endif
  if (pid_ == 0) keep(launch);
  if (pid_ < 0) throw Error("cannot start a process: {}", describe_errno());
  // Or we would wait for ever for a supervisor that was killed.
  far_end = Descriptor();
  if (command.trace_files) file_calls_ = Handover().receive(line_.get());
}

Supervisor::~Supervisor() {
  interrupt();
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

void Supervisor::raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  first_descriptor_limit() = limit;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void Supervisor::hold_open(int descriptor) { held_open = descriptor; }

void Supervisor::release() const { ::send(line_.get(), "", 1, MSG_NOSIGNAL); }

void Supervisor::interrupt() const { ::shutdown(line_.get(), SHUT_WR); }

Supervisor::Report Supervisor::report() const {
  Message message;
  if (TEMP_FAILURE_RETRY(::read(line_.get(), &message, sizeof message)) != sizeof message) {
    throw Error("the process that watched over a command in {} was killed", directory_.string());
  }
  if (message.failed_step != nullptr) {
    throw Error("cannot {} for a command in {}: {}", message.failed_step, directory_.string(),
                describe_errno(message.error));
  }
  return message.report;
}

}  // namespace truecost
