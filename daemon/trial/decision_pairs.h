// Sets what LLVM decided in a function beside what it decided under a plan.
#pragma once

#include <truecost/v1/compile_log.pb.h>
#include <truecost/v1/job.pb.h>

#include <map>
#include <vector>

#include "daemon/binary/source_lines.h"

namespace truecost {

/// Those that differ first, then a few of the others, each by the `samples` of its lines.
std::vector<v1::DecisionPair> pair_decisions(const v1::FunctionLog& before,
                                             const v1::FunctionLog& after,
                                             const std::map<SourceLine, double>& samples);

/// Empty for a decision on a whole function.
std::vector<SourceLine> lines_of_site(const v1::FunctionLog& log, const std::string& site);

}  // namespace truecost
