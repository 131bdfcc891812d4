// Preloaded, it gives the task clock to whoever asks for a hardware counter, so that the code that
// counts cycles also runs on a machine with none.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

long syscall(long number, long first, long second, long third, long fourth, long fifth,
             long sixth) {
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  struct perf_event_attr event;
  if (number == SYS_perf_event_open &&
      ((struct perf_event_attr*)first)->type == PERF_TYPE_HARDWARE) {
    event = *(struct perf_event_attr*)first;
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
    first = (long)&event;
  }
  return real(number, first, second, third, fourth, fifth, sixth);
}
