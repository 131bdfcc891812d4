// Where calibration has the corpus built for one instruction set, and timed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "models/records/compile_log.h"
#include "models/records/decision.h"

namespace truecost {

/// One task under one plan.
struct Observation {
  /// The same for the same machine code.
  std::string code;
  /// The logarithm of its speed-up over LLVM's own code, and the standard error of that.
  double gain = 0;
  double error = 0;
  /// On the task's main loop.
  Decision loop;
};

/// A piece of a program's work that is timed by itself.
struct Task {
  std::string name;
  /// Each one's weight is the part of the task's time that it bears on. The heaviest come first.
  std::vector<Offer> offers;
  /// Those whose settings can change its hot code.
  std::set<std::string> functions;
  /// The offer of another width for the loop that has much of its time, if there is one.
  std::optional<Offer> main_loop;
  Observation own;
};

struct CorpusProgram {
  std::string name;
  bool held_out = false;
  std::vector<Task> tasks;
  double build_seconds = 1;
};

struct Experiment {
  /// An index of `programs`.
  std::size_t program = 0;
  Plan plan;
};

struct ExperimentResult {
  /// Why there are no observations: the compile failed, or a task crashed or gave other results.
  std::string failure;
  /// By task.
  std::vector<Observation> observations;
};

class ExperimentRunner {
 public:
  virtual ~ExperimentRunner() = default;

  [[nodiscard]] virtual const std::vector<CorpusProgram>& programs() const = 0;
  virtual std::vector<ExperimentResult> run(const std::vector<Experiment>& experiments) = 0;
  /// Whether the present phase has time left.
  [[nodiscard]] virtual bool has_time() const = 0;
};

}  // namespace truecost
