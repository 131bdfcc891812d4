// Uses a known amount of CPU time, however busy the machine is: 150 ms in `heavy` and 50 ms in
// `light`. The argument says where: here, in a thread, in a child that it does not exec, or here
// with many naps.
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <string_view>
#include <thread>

namespace {

long thread_milliseconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

bool naps = false;

[[gnu::always_inline]] inline void spin(long milliseconds) {
  for (const long start = thread_milliseconds(); thread_milliseconds() - start <= milliseconds;) {
    for (int turn = 0; turn < 500'000; ++turn) asm volatile("");
    if (naps) ::usleep(1);
  }
}

[[gnu::noinline]] void light() { spin(50); }

}  // namespace

extern "C" [[gnu::noinline]] void heavy() { spin(150); }

int main(int count, char** arguments) {
  const auto work = [] {
    heavy();
    light();
  };
  const std::string_view place = count > 1 ? arguments[1] : "here";
  naps = place == "naps";
  if (place == "thread") {
    std::thread(work).join();
  } else if (place == "child" && ::fork() != 0) {
    ::wait(nullptr);
  } else {
    work();
  }
}
