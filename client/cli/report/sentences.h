// Says what the compiler did with a piece of code, for a programmer who does not know LLVM.
#pragma once

#include <string>
#include <vector>

#include "models/records/job.h"

namespace truecost {

/// The plugin's summary of a decision as a predicate, such as "is unrolled 4 times".
std::string in_plain_words(const std::string& transform, const std::string& summary);

/// Likewise for a sweep's list of summaries.
std::string sweep_decision(const std::string& transform, const std::string& summaries);

/// Those that both builds have and that read differently, or that a setting is for; each once.
std::vector<DecisionPair> changed_decisions(const HotFunction& function);
/// One side of such a pair, as in_plain_words.
std::string side_of(const DecisionPair& pair, bool ours);

/// A model's rule, as a sentence.
std::string rule_in_words(const OverrideKey& rule, int value);

/// What the plan did to a function that it changed: whole sentences, the chief one first.
std::vector<std::string> sentences_on(const HotFunction& function);
/// Its first few decisions on one side, a line each.
std::string decisions_text(const HotFunction& function, bool ours);

}  // namespace truecost
