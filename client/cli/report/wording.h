// Puts jobs, plans and decisions into words.
#pragma once

#include <string>
#include <vector>

#include "client/cli/report/document.h"
#include "models/records/job.h"

namespace truecost {

/// Such as "running".
std::string state_name(const Job& job);
/// When it was submitted.
std::string created(const Job& job);
/// Such as "accepted 1.21x".
std::string outcome_in_brief(const Job& job);
std::string compiler_of(const Job& job);
/// Its CPU and hosts.
std::string machine_of(const Job& job);
std::vector<Finding> findings_of(const Job& job);
Plan settings_of(const HotFunction& function);

/// Such as "1.250x (1.200 to 1.300)".
std::string with_interval(const Speedup& speedup);
/// Such as "1.25x", in the tone that it deserves.
Cell ratio_cell(double speedup);
Cell percent_cell(double fraction);
/// Such as "12.5 ms" or "31.2 million cycles".
std::string cost_text(double cost, const std::string& metric);

/// Such as "blend.c:12".
std::string place_text(const std::string& file, unsigned line);
/// One line for each function or file, such as "blend in a.c: vectorize.width=16".
std::vector<std::string> plan_lines(const Plan& settings);
/// The same with no places, on one line.
std::string settings_text(const Plan& settings);

/// Such as "width 8 to 32, interleave 4 to 2".
std::string change_text(const DecisionPair& pair);
/// The decisions in which the plan differs, each once.
std::vector<DecisionPair> changed_decisions(const HotFunction& function);
/// The first few of those, or else its settings.
std::string change_text(const HotFunction& function);
/// The first few decisions of one side, a line each.
std::string decisions_text(const HotFunction& function, bool ours);

/// What its settings do, for those that say so in a sentence.
std::vector<std::string> effects_of(const HotFunction& function);

}  // namespace truecost
