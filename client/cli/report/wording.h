// Puts jobs, plans and decisions into words.
#pragma once

#include <truecost/v1/job.pb.h>

#include <string>
#include <vector>

#include "client/cli/report/document.h"

namespace truecost {

using Settings = google::protobuf::RepeatedPtrField<v1::Override>;

/// Such as "running".
std::string state_name(const v1::Job& job);
/// When it was submitted.
std::string created(const v1::Job& job);
/// Such as "accepted 1.21x".
std::string outcome_in_brief(const v1::Job& job);
std::string compiler_of(const v1::Job& job);
/// Its CPU and hosts.
std::string machine_of(const v1::Job& job);

/// Such as "1.250x (1.200 to 1.300)".
std::string with_interval(const v1::Speedup& speedup);
/// Such as "1.25x", in the tone that it deserves.
Cell ratio_cell(double speedup);
Cell percent_cell(double fraction);
/// Such as "12.5 ms" or "31.2 million cycles".
std::string cost_text(double cost, const std::string& metric);

/// Such as "blend.c:12".
std::string place_text(const std::string& file, unsigned line);
/// One line for each function or file, such as "blend in a.c: vectorize.width=16".
std::vector<std::string> plan_lines(const Settings& settings);
/// The same with no places, on one line.
std::string settings_text(const Settings& settings);

/// Such as "width 8 to 32, interleave 4 to 2".
std::string change_text(const v1::DecisionPair& pair);
/// The decisions in which the plan differs, each once.
std::vector<v1::DecisionPair> changed_decisions(const v1::HotFunction& function);
/// The first few of those, or else its settings.
std::string change_text(const v1::HotFunction& function);
/// The first few decisions of one side, a line each.
std::string decisions_text(const v1::HotFunction& function, bool ours);

}  // namespace truecost
