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
/// With its interval, and in no tone unless that leaves out 1.
Cell ratio_cell(const Speedup& speedup);
/// With the interval, at the same 99%, that the standard error of its logarithm gives.
Speedup speedup_with(double value, double error);
/// Such as "1.25x", in the tone that it deserves.
Cell ratio_cell(double speedup);
Cell percent_cell(double fraction);
/// Such as "12.5 ms" or "31.2 million cycles".
std::string cost_text(double cost, const std::string& metric);
/// As the user knows it: also a score, with the unit that its expression shows.
std::string cost_text(double cost, const std::string& metric, const Workload& workload);
/// Such as "CPU time of a run".
std::string metric_text(const std::string& metric, const Workload& workload);

/// Such as "blend.c:12".
std::string place_text(const std::string& file, unsigned line);
/// One line for each function or file, such as "blend in a.c: vectorize.width=16".
std::vector<std::string> plan_lines(const Plan& settings);
/// The same with no places, on one line.
std::string settings_text(const Plan& settings);
/// For text from describe_setting. The name of a site is a hash.
std::string without_sites(std::string settings);

}  // namespace truecost
