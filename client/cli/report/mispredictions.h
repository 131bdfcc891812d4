// Where a job showed LLVM's cost model to be wrong.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/report/document.h"
#include "models/records/job.h"

namespace truecost {

/// A function for which another decision than LLVM's was faster.
struct Misprediction {
  /// Demangled. The symbol is empty for the whole program.
  std::string function;
  std::string symbol;
  /// Its file, or a kernel's march.
  std::string unit;
  std::string llvm;
  std::string better;
  Plan plan;
  /// The speed-up that LLVM's costs foretold for the better one.
  std::optional<double> predicted;
  double measured = 1;
  /// As a fraction of the program's time, or of a kernel's own.
  double time_lost = 0;
  /// `measured` with its interval, where that is known.
  std::optional<Speedup> interval;
};

/// The worst first.
std::vector<Misprediction> mispredictions_of(const Job& job);

/// The speed-up of `point` over `own`, where both costs are those of a loop's iteration.
std::optional<double> predicted_speedup(const std::string& transform, const SweepPoint& own,
                                        const SweepPoint& point);

void add_mispredictions(const Job& job, Document& document);

}  // namespace truecost
