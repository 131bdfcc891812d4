// Checks the hardware counters against loops of known length. It is its own workload, and under
// scripts/check-counters-qemu also the machine's /init and /bin/sh.
#include <fmt/format.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <sstream>
#include <thread>

#include "daemon/perf/meter.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr int kSkipped = 77;
constexpr long kTurns = 5'000'000;

void spin(long turns) {
  for (long turn = 0; turn < turns; ++turn) asm volatile("");
}

/// The request is "MODE TURNS": here, in a thread, or in a child process.
int work(const char* request) {
  std::string mode;
  long turns = 0;
  std::istringstream(request) >> mode >> turns;
  if (mode == "thread") {
    std::thread(spin, turns).join();
  } else if (mode == "child" && ::fork() != 0) {
    ::wait(nullptr);
  } else {
    spin(turns);
  }
  return 0;
}

HardwareCounts count(const char* mode, long turns) {
  const Command command{
      .text = "exec \"$PROBE\"",
      .surroundings = {
          .environment = {"PROBE=" + std::filesystem::read_symlink("/proc/self/exe").string(),
                          fmt::format("WORK={} {}", mode, turns)}}};
  const Measurement run = measure(command, {.pin = true}, {});
  if (!run.completion.succeeded()) throw Error("the loop {}", run.completion.describe_ending());
  if (!run.hardware) throw Error("the counters gave no complete reading");
  fmt::print("{:<7}{:>9} turns: {:>10} cycles, {:>10} instructions\n", mode, turns,
             run.hardware->cycles, run.hardware->instructions);
  return *run.hardware;
}

void expect_ratio(const char* what, std::uint64_t left, std::uint64_t right, double wanted,
                  double tolerance) {
  const double ratio = static_cast<double>(left) / static_cast<double>(right);
  fmt::print("{}: {:.4f}\n", what, ratio);
  if (std::isnan(ratio) || std::abs(ratio / wanted - 1) > tolerance) {
    throw Error("that should be {}", wanted);
  }
}

/// An emulator is exact; a real CPU's cycles vary with what else it does.
int check(bool emulated) try {
  if (!probe_perf_access().counts_cycles) {
    std::puts("Skipped: no hardware counters here; scripts/check-counters-qemu emulates them.");
    return kSkipped;
  }
  const HardwareCounts idle = count("here", 0);
  const HardwareCounts once = count("here", kTurns);
  const HardwareCounts thrice = count("here", 3 * kTurns);
  if (once.instructions < idle.instructions + kTurns) throw Error("too few instructions");
  expect_ratio("instructions for 3 times the work", thrice.instructions - idle.instructions,
               once.instructions - idle.instructions, 3, 0.005);
  expect_ratio("cycles for 3 times the work", thrice.cycles - idle.cycles,
               once.cycles - idle.cycles, 3, emulated ? 0.005 : 0.6);
  for (const char* mode : {"thread", "child"}) {
    expect_ratio("instructions, against the main thread's", count(mode, kTurns).instructions,
                 once.instructions, 1, 0.02);
  }
  std::puts("All counter checks passed.");
  return 0;
} catch (const std::exception& failure) {
  fmt::print("Failed: {}\n", failure.what());
  return 1;
}

}  // namespace
}  // namespace truecost

int main(int count, char** arguments) {
  if (const char* request = std::getenv("WORK")) return truecost::work(request);
  const std::string_view name = count > 0 ? arguments[0] : "";
  // As the shell of the emulated machine, it has nothing else to do.
  if (name == "/bin/sh") return 0;
  if (name != "/init" || ::getpid() != 1) return truecost::check(false);

  ::mount("dev", "/dev", "devtmpfs", 0, nullptr);
  ::mount("proc", "/proc", "proc", 0, nullptr);
  ::mount("sys", "/sys", "sysfs", 0, nullptr);
  truecost::check(true);
  std::fflush(stdout);
  return ::reboot(RB_POWER_OFF);
}
