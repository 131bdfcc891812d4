#include "support/process/ptrace_access.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <array>
#include <cstddef>

#include "support/descriptor.h"

namespace truecost {

// The architecture is not checked: a stop too many does no harm.
bool stop_at_code_mappings() {
  std::array<sock_filter, 8> filter = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 5),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[3])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_ANONYMOUS, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{.len = filter.size(), .filter = filter.data()};
  // Without the flag, some kernels turn on a mitigation that slows loads after stores.
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0;
}

void seize(pid_t child, std::uintptr_t options) {
  if (::ptrace(PTRACE_SEIZE, child, nullptr, options) == 0) return;
  throw Error(
      "runs cannot be profiled, since both perf_event_open and ptrace are refused ({}). Set "
      "kernel.perf_event_paranoid=2 or kernel.yama.ptrace_scope=1 with sysctl, or start the "
      "container with `--cap-add PERFMON`",
      describe_errno());
}

}  // namespace truecost
