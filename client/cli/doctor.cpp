// `truecost doctor`: tries what a job needs, and says how to mend what fails.

#include <cmath>
#include <iostream>

#include "client/cli/caller.h"
#include "client/cli/commands.h"
#include "client/cli/report/quantities.h"
#include "client/wrapper/command/compiler_identity.h"
#include "support/cpus.h"
#include "support/error.h"
#include "support/locations.h"
#include "support/perf_events.h"
#include "support/printable.h"
#include "support/process/held_command.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kTimeLimit{60};
constexpr int kNoisePairs = 12;
constexpr double kQuietEnough = 0.03;

class Checklist {
 public:
  static void ok(std::string_view topic, const std::string& finding) {
    print("ok", topic, finding, "");
  }
  /// Tuning works, but less well.
  static void note(std::string_view topic, const std::string& finding, std::string_view remedy) {
    print("note", topic, finding, remedy);
  }
  void problem(std::string_view topic, const std::string& finding, std::string_view remedy) {
    print("PROBLEM", topic, finding, remedy);
    healthy_ = false;
  }

  [[nodiscard]] bool healthy() const { return healthy_; }

 private:
  static void print(std::string_view mark, std::string_view topic, const std::string& finding,
                    std::string_view remedy) {
    std::cout << fmt::format("{:<9}{:<10}{}\n", mark, topic, printable(finding));
    if (!remedy.empty()) std::cout << fmt::format("{:<19}{}\n", "", remedy);
    std::cout.flush();
  }

  bool healthy_ = true;
};

std::string install_advice(std::string_view name) {
  return fmt::format("Use a {0} from 19 to 22; on Debian, `sudo apt-get install {0}-{1}`.", name,
                     TRUECOST_LLVM_MAJOR);
}

/// The paths travel in the environment, so that no quoting can go wrong.
Completion run_compiler(const fs::path& compiler, const std::string& arguments, std::string input,
                        const fs::path& plugin = {}) {
  Command command{.text = "\"$TRUECOST_DOCTOR_CC\" " + arguments,
                  .surroundings = own_surroundings(),
                  .time_limit = kTimeLimit,
                  .standard_input = std::move(input)};
  command.surroundings.environment.push_back("TRUECOST_DOCTOR_CC=" + compiler.string());
  command.surroundings.environment.push_back("TRUECOST_DOCTOR_PLUGIN=" + plugin.string());
  return run_command(command, {});
}

void check_plugin(const fs::path& compiler, const CompilerIdentity& identity, Checklist& list) {
  const bool fortran = identity.name == "flang";
  const Completion compile = run_compiler(
      compiler,
      fmt::format("-O2 -fpass-plugin=\"$TRUECOST_DOCTOR_PLUGIN\" -S -o /dev/null -x {} -",
                  fortran ? "f95" : "c"),
      fortran ? "      end\n" : "int twice(int x) { return 2 * x; }\n", identity.plugin());
  if (compile.succeeded()) {
    Checklist::ok("plugin", fmt::format("loads into {}", identity.describe()));
  } else {
    list.problem("plugin",
                 fmt::format("with {}, {} {}: {}", identity.plugin().string(), identity.describe(),
                             compile.describe_ending(), printable_end(compile.standard_error, 400)),
                 "Build truecost again, against this compiler's LLVM: scripts/setup.");
  }
}

/// Tries `names` until one can take the plugin. `family` is what to install if none can.
void check_compiler(const std::vector<std::string>& names, std::string_view family, bool needed,
                    Checklist& list) {
  std::string finding = names.front() + " was not found";
  for (const std::string& name : names) {
    const std::optional<fs::path> path = find_compiler(name);
    if (!path) continue;
    const auto identity =
        CompilerIdentity::parse(run_compiler(*path, "--version", "").standard_output);
    finding = fmt::format("{} is {}", path->string(), identity.describe());
    if (identity.loads_plugin()) {
      Checklist::ok("compiler", finding);
      check_plugin(*path, identity, list);
      return;
    }
    finding += ", which truecost-cc runs untuned";
  }
  if (needed) {
    list.problem("compiler", finding, install_advice(family));
  } else {
    Checklist::note("compiler", finding + "; only Fortran needs it", install_advice(family));
  }
}

void check_programs(Checklist& list) {
  for (const char* name : {"truecost-cc", "truecostd"}) {
    const fs::path path = program_folder() / name;
    if (!fs::exists(path)) {
      list.problem("programs", path.string() + " is missing", "Build it: scripts/setup.");
    }
  }
  const Command search{.text = "command -v truecost-cc", .surroundings = own_surroundings()};
  if (!run_command(search, {}).succeeded()) {
    Checklist::note("programs", "truecost-cc is not on PATH",
                    fmt::format("Add {} to PATH.", program_folder().string()));
  }
}

/// The cost of two runs of one loop, over each other.
double ratio_of_twins(const PerfAccess& perf) {
  const Command loop{.text = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done",
                     .surroundings = {.cpus = {preferred_cpu(allowed_cpus())}},
                     .time_limit = kTimeLimit};
  if (!perf.allows_events) return run_command(loop, {}).cpu_time / run_command(loop, {}).cpu_time;
  const Counters first = count_events(loop);
  const Counters second = count_events(loop);
  return first.hardware() && second.hardware() ? static_cast<double>(first.hardware()->cycles) /
                                                     static_cast<double>(second.hardware()->cycles)
                                               : first.task_clock() / second.task_clock();
}

/// The standard deviation of the ratio of two identical runs.
double measure_noise(const PerfAccess& perf) {
  double sum_of_squares = 0;
  for (int pair = 0; pair < kNoisePairs; ++pair)
    sum_of_squares += std::pow(std::log(ratio_of_twins(perf)), 2);
  return std::sqrt(sum_of_squares / kNoisePairs);
}

void check_ptrace(const PerfAccess& perf, Checklist& list) {
  try {
    const HeldCommand held({.text = ":"});
    seize(held.parent(), 0);
  } catch (const Error& refusal) {
    list.problem("counters", refusal.what(), "");
    return;
  }
  Checklist::note("counters", "runs are measured by cpu-time, and profiled less finely with ptrace",
                  perf.obstacle + '.');
}

void check_screening() {
  try {
    run_command({.text = ":", .surroundings = {.directory = "/", .isolation = Isolation({})}}, {});
    Checklist::ok("screening", "builds can run at once, each in a user namespace");
  } catch (const Error& refusal) {
    Checklist::note(
        "screening", fmt::format("builds run one at a time: {}", refusal.what()),
        "It takes Linux 5.12, user.max_user_namespaces above 0, and on Ubuntu "
        "kernel.apparmor_restrict_unprivileged_userns=0; a container must allow unshare.");
  }
}

void check_measuring(Checklist& list) {
  const PerfAccess perf = probe_perf_access();
  if (perf.counts_cycles) {
    Checklist::ok("counters", "cycles and instructions are counted");
  } else if (perf.allows_events) {
    Checklist::note(
        "counters", "runs are measured by task-clock, since " + perf.obstacle,
        "Cycles take a free PMU, on bare metal or in a virtual machine that exposes it.");
  } else {
    check_ptrace(perf, list);
  }
  const double noise = measure_noise(perf);
  const std::string finding = "identical runs differ by " + format_percent(noise);
  if (noise <= kQuietEnough) {
    Checklist::ok("noise", finding);
  } else {
    Checklist::note("noise", finding + ", so a small gain takes many runs to confirm",
                    "Stop other work, use the performance governor, or give a larger --budget.");
  }
}

}  // namespace

int run_doctor(const std::vector<std::string>& compilers) {
  Checklist list;
  for (const std::string& name : compilers) check_compiler({name}, "clang", true, list);
  if (compilers.empty()) {
    check_compiler({"clang-" TRUECOST_LLVM_MAJOR, "clang"}, "clang", true, list);
    check_compiler({"flang-" TRUECOST_LLVM_MAJOR, "flang"}, "flang", false, list);
  }
  check_programs(list);
  check_measuring(list);
  check_screening();
  return list.healthy() ? 0 : kExitFailure;
}

}  // namespace truecost
