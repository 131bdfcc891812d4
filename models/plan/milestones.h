// How a long run is ended early, after the same work in every build; see docs/internals/search.md.
//
// A place is the start of a function or of a loop in the source, named by a hash. A milestone is a
// place that counts its visits, and ends the process at the count that the environment gives.
#pragma once

namespace truecost {

/// For the plugin, in a job's watched compiles: the places that are milestones, or kCensus.
inline constexpr const char* kMilestonesVariable = "TRUECOST_JOB_MILESTONES";

/// For the program, before a milestone's name: the visit at which it ends.
inline constexpr const char* kLastVisitVariable = "TRUECOST_JOB_END_AT_";

/// Every place then reports its 1st, 2nd, 4th, 8th... visit, and none ends the process.
inline constexpr const char* kCensus = "census";
/// A report is a line with this word, the place, the visits, and the CPU time in microseconds.
inline constexpr const char* kCensusWord = "truecost-visits";
/// Not standard error, which a run's command may send elsewhere.
inline constexpr int kCensusDescriptor = 9;

}  // namespace truecost
