// Where a job showed LLVM's cost model to be wrong.
#pragma once

#include <truecost/v1/job.pb.h>

#include <optional>
#include <string>
#include <vector>

#include "client/cli/report/document.h"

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
  v1::Plan plan;
  /// The speed-up that LLVM's costs foretold for the better one.
  std::optional<double> predicted;
  double measured = 1;
  /// As a fraction of the program's time, or of a kernel's own.
  double time_lost = 0;
};

/// The worst first.
std::vector<Misprediction> mispredictions_of(const v1::Job& job);

/// The speed-up of `point` over `own`, where both costs are those of a loop's iteration.
std::optional<double> predicted_speedup(const std::string& transform, const v1::SweepPoint& own,
                                        const v1::SweepPoint& point);

void add_mispredictions(const v1::Job& job, Document& document);

}  // namespace truecost
