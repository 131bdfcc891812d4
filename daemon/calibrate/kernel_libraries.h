// A calibration's folder and compiler: builds generated code into libraries, and times functions.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "daemon/context/job_context.h"
#include "models/calibration/corpus.h"
#include "models/plan/plan.h"
#include "models/records/compile_log.h"

namespace truecost {

/// Unwinds a calibration that has no time left.
struct BudgetEnded {};
/// Unwinds one whose cycle counter was taken.
struct CounterLost {};

struct LibrarySource {
  /// "c" or "ir".
  std::string language;
  std::string text;
  std::string flags;
  Plan plan;
};

struct Library {
  /// Empty if it was built.
  std::string failure;
  std::string file;
  std::map<std::string, FunctionLog> functions;
  std::map<std::string, std::uint64_t> sizes;
};

/// Functions with a kernel's parameters that are timed against the first.
struct TimingGroup {
  Pool pool = Pool::kIntegers;
  /// Library file and symbol.
  std::vector<std::pair<std::string, std::string>> functions;
};

/// One function on one kind of data.
struct Timing {
  /// Of its time to that of the first in its group.
  double ratio = 1;
  /// Cycles where they are counted.
  double per_element = 0;
  std::uint64_t output_hash = 0;
};

class KernelLibraries {
 public:
  /// Throws Error unless the job's compiler is a clang that loads the plugin.
  KernelLibraries(JobContext& job, bool counts_cycles);

  [[nodiscard]] const std::string& llvm_version() const { return llvm_version_; }
  [[nodiscard]] bool counts_cycles() const { return counts_cycles_; }
  /// What the compiler defines with these flags. Throws Error if it refuses them.
  std::map<std::string, std::string> macros(const std::string& flags);

  /// On all cores.
  std::vector<Library> build(const std::vector<LibrarySource>& sources);
  /// By group, function and data set, in that order. Throws Error if a function crashes.
  std::vector<Timing> time(const std::vector<TimingGroup>& groups, std::size_t first_data_set,
                           std::size_t data_sets);

 private:
  [[nodiscard]] Command command_for(const std::string& text, const std::string& input) const;
  [[nodiscard]] Completion run(const std::string& text, const std::string& input) const;
  [[nodiscard]] Completion run_timer(Node& node, std::span<const TimingGroup> groups,
                                     const std::string& data_sets) const;
  [[nodiscard]] Library build_one(const LibrarySource& source, std::size_t number) const;
  void end_if_due();

  JobContext& job_;
  std::string compiler_;
  std::string llvm_version_;
  bool counts_cycles_;
  std::vector<unsigned> cpus_;
  std::size_t libraries_ = 0;
};

}  // namespace truecost
