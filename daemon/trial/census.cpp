#include "daemon/trial/census.h"

#include <bit>
#include <map>
#include <set>
#include <sstream>

#include "models/plan/milestones.h"

namespace truecost {
namespace {

// A visit takes well under a microsecond.
constexpr double kMostVisitsASecond = 10'000;
// A run is not ended within so small a part of its census.
constexpr int kEarliestPart = 64;

struct Visits {
  std::uint64_t count = 0;
  /// A place that is visited all along reports once in each doubling of the time.
  std::set<int> doublings;
};

std::map<std::string, Visits> visits_in(const Census& census) {
  std::map<std::string, Visits> all;
  std::istringstream lines(census.output);
  for (std::string line; std::getline(lines, line);) {
    std::string word;
    std::string place;
    std::uint64_t count = 0;
    std::uint64_t microseconds = 0;
    if (!(std::istringstream(line) >> word >> place >> count >> microseconds) ||
        word != kCensusWord)
      continue;
    Visits& visits = all[place];
    visits.count = std::max(visits.count, count);
    const auto parts = static_cast<std::uint64_t>(std::chrono::microseconds(microseconds) *
                                                  kEarliestPart / census.length);
    if (parts > 0) visits.doublings.insert(static_cast<int>(std::bit_width(parts)));
  }
  return all;
}

}  // namespace

std::vector<std::optional<std::string>> choose_milestones(const std::vector<Census>& censuses) {
  std::vector<std::map<std::string, Visits>> all;
  std::set<std::string> busy;
  for (const Census& census : censuses) {
    for (const auto& [place, visits] : all.emplace_back(visits_in(census))) {
      if (static_cast<double>(visits.count) > kMostVisitsASecond * census.length.count())
        busy.insert(place);
    }
  }
  const auto is_better = [](const Visits& one, const Visits& other) {
    // One report more or less is chance.
    const auto reach = [](const Visits& each) {
      return std::min<std::size_t>(each.doublings.size(), 5);
    };
    return std::pair(reach(one), other.count) > std::pair(reach(other), one.count);
  };
  std::vector<std::optional<std::string>> chosen;
  for (const auto& places : all) {
    std::optional<std::string>& best = chosen.emplace_back();
    for (const auto& [place, visits] : places) {
      if (busy.contains(place) || visits.doublings.empty()) continue;
      if (!best || is_better(visits, places.at(*best))) best = place;
    }
  }
  return chosen;
}

}  // namespace truecost
