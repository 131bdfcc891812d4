// Preloaded, it gives the task clock to whoever asks for a hardware counter, so that the code that
// counts cycles also runs on a machine with none. The environment makes it other machines:
//
//   STAND_IN_PARANOID       no perf event opens, as with perf_event_paranoid 3 or 4
//   STAND_IN_HELD=FILE      while FILE exists, counters open but do not count
//   STAND_IN_NO_PINNING     nobody can have a counter to themselves
//   STAND_IN_NO_NAMESPACES  unshare is refused
//
// A counter of the PMU with type 100 + N counts only on CPU N, like one kind of core's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>

// Not from unistd.h, which declares syscall with other parameters.
int access(const char* path, int mode);

enum { kFirstHybridPmu = 100 };

static int refuse(int error) {
  errno = error;
  return -1;
}

long syscall(long number, long first, long second, long third, long fourth, long fifth,
             long sixth) {
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  if (number != SYS_perf_event_open)
    return real(number, first, second, third, fourth, fifth, sixth);
  if (getenv("STAND_IN_PARANOID")) return refuse(EACCES);
  struct perf_event_attr event = *(struct perf_event_attr*)first;
  long cpu = third;
  if (event.type == PERF_TYPE_HARDWARE) {
    const long pmu = event.config >> PERF_PMU_TYPE_SHIFT;
    if (pmu >= kFirstHybridPmu) cpu = pmu - kFirstHybridPmu;
    if (event.pinned && getenv("STAND_IN_NO_PINNING")) return refuse(EBUSY);
    const char* held = getenv("STAND_IN_HELD");
    if (held && access(held, 0) == 0) event.enable_on_exec = 0;
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
  }
  return real(number, &event, second, cpu, fourth, fifth);
}

int unshare(int flags) {
  return getenv("STAND_IN_NO_NAMESPACES") ? refuse(EPERM)
                                          : syscall(SYS_unshare, flags, 0, 0, 0, 0, 0);
}
