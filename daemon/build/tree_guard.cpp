#include "daemon/build/tree_guard.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <array>

#include "support/process/supervisor.h"
#include "support/spawn.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr const char* kList = "trial-outputs";
constexpr const char* kLock = "trial-outputs.lock";
constexpr const char* kMend = R"sh(
exec < /dev/null > /dev/null 2>&1 9>> "$1.lock" && flock 9 && [ -f "$1" ] || exit 0
xargs -0 touch -c -d @1 < "$1"
rm "$1")sh";

/// In a session of its own, so that it outlives a signal to our group.
pid_t start_mending(const fs::path& list) {
  const std::array<const char*, 6> words = {"/bin/sh", "-c", kMend, "truecost-guard", list.c_str()};
  const std::array<const char*, 2> environment = {"PATH=/usr/bin:/bin"};
  const auto [shell, error] = spawn(words.data(), {.environment = environment.data(),
                                                   .close_other_descriptors = true,
                                                   .leads = Leads::kSession});
  if (error != 0) throw Error("cannot start /bin/sh: {}", describe_errno(error));
  return shell;
}

Descriptor open_private(const fs::path& file, int mode) {
  Descriptor opened(::open(file.c_str(), mode | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!opened) throw Error("cannot write {}: {}", file.string(), describe_errno());
  return opened;
}

}  // namespace

void TreeGuard::mend_leftovers(const fs::path& state) {
  if (!fs::exists(state / kList)) return;
  const pid_t shell = start_mending(state / kList);
  TEMP_FAILURE_RETRY(::waitpid(shell, nullptr, 0));
}

TreeGuard::TreeGuard(const fs::path& state)
    : list_(state / kList), lock_(open_private(state / kLock, O_RDWR)) {
  TEMP_FAILURE_RETRY(::flock(lock_.get(), LOCK_EX));
  shell_ = start_mending(list_);
  Supervisor::hold_open(lock_.get());
}

TreeGuard::~TreeGuard() {
  Supervisor::hold_open(-1);
  ::unlink(list_.c_str());
  ::flock(lock_.get(), LOCK_UN);
  TEMP_FAILURE_RETRY(::waitpid(shell_, nullptr, 0));
}

void TreeGuard::watch(const Paths& files) {
  std::string text;
  for (const fs::path& file : files) {
    if (listed_.insert(file).second) text += file.native() + '\0';
  }
  if (text.empty()) return;
  const Descriptor list = open_private(list_, O_WRONLY | O_APPEND);
  errno = ENOSPC;
  if (::write(list.get(), text.data(), text.size()) != std::ssize(text) || ::fsync(list.get()) != 0)
    throw Error("cannot write {}: {}", list_.string(), describe_errno());
}

}  // namespace truecost
