// Sets what LLVM decided in a function beside what it decided under a plan.
#pragma once

#include <map>
#include <vector>
#include "models/records/compile_log.h"
#include "models/records/job.h"

namespace truecost {

/// Those that differ first, then a few of the others, each by the `samples` of its lines.
std::vector<DecisionPair> pair_decisions(const FunctionLog& before, const FunctionLog& after,
                                         const std::map<SourceLine, double>& samples);

/// Empty for a decision on a whole function.
std::vector<SourceLine> lines_of_site(const FunctionLog& log, const std::string& site);

}  // namespace truecost
