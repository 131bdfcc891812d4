// Finds what an optimized function holds for the code generator and the scalar passes to decide.
#pragma once

#include <map>

#include "models/plan/catalogue.h"
#include "passes/analysis/loop_weights.h"

namespace truecost::passes {

/// For each subject that it has, the share of the function's time that a decision on it bears on.
std::map<Subject, double> weigh_subjects(const Function& function, const LoopWeights& weights);

}  // namespace truecost::passes
