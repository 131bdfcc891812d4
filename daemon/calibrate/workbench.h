// A calibration's folder and compiler: builds programs there, and times their tasks.
#pragma once

#include <atomic>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "daemon/context/job_context.h"
#include "models/records/compile_log.h"

namespace truecost {

/// Unwinds a calibration that has no time left.
struct BudgetEnded {};
/// Unwinds one whose cycle counter was taken.
struct CounterLost {};

struct BuiltFile {
  /// Empty if it was built.
  std::string failure;
  /// In the job's folder.
  std::string file;
  std::map<std::string, FunctionLog> functions;
  Seconds cpu_time{};
};

struct TimedTask {
  std::string program;
  std::string task;
};
/// Those that are timed against each other.
using TimingGroup = std::vector<TimedTask>;

struct TimerOptions {
  int rounds = 0;
  int warm_up_microseconds = 0;
  int turn_microseconds = 0;
};

struct Timing {
  std::string checksum;
  /// Of one call in each round: cycles where they are counted. Empty if it crashed.
  std::vector<double> times;
};

class Workbench {
 public:
  /// Throws Error unless the job's compiler is a clang that loads the plugin.
  Workbench(JobContext& job, bool counts_cycles);

  [[nodiscard]] const std::string& llvm_version() const { return llvm_version_; }
  [[nodiscard]] bool counts_cycles() const { return counts_cycles_; }
  /// What the compiler defines with these flags. Throws Error if it refuses them.
  std::map<std::string, std::string> macros(const std::string& flags);

  /// On all cores. Only there may `compile` and `build` be called side by side.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);
  [[nodiscard]] std::size_t cores() const { return cpus_.size(); }
  [[nodiscard]] Completion compile(const std::string& arguments) const;
  /// With the plugin.
  BuiltFile build(const std::string& arguments, const PluginPlan& plan);

  /// By group and member. Throws Error if the timer fails.
  std::vector<std::vector<Timing>> time(const std::vector<TimingGroup>& groups,
                                        TimerOptions options);
  /// By offset in the program's file.
  std::map<std::uint64_t, std::uint32_t> sample(const TimedTask& timed, int calls);

 private:
  [[nodiscard]] Command command_for(const std::string& text, const std::string& input) const;
  [[nodiscard]] Completion run_timer(Node& node, std::span<const TimingGroup> groups,
                                     TimerOptions options) const;
  void end_if_due();

  JobContext& job_;
  std::string compiler_;
  std::string llvm_version_;
  bool counts_cycles_;
  std::vector<unsigned> cpus_;
  std::atomic<std::size_t> builds_ = 0;
};

/// Such as "the compiler was killed by SIGSEGV", with the end of what it printed.
std::string compile_failure(const Completion& done);

}  // namespace truecost
