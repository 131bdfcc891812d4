#include "daemon/build/link_logs.h"

#include <algorithm>
#include <utility>

namespace truecost {
namespace {

template <typename Map>
auto named(const Map& logs, const std::string& name) {
  const auto [first, last] = logs.equal_range(name);
  std::vector<const typename Map::mapped_type*> found;
  for (auto each = first; each != last; ++each) found.push_back(&each->second);
  return found;
}

}  // namespace

LinkLogs::LinkLogs(const std::vector<UnitLog>& linked,
                   const std::vector<const UnitLog*>& compiled) {
  for (const UnitLog* log : compiled) {
    for (const FunctionLog& function : log->functions) compiled_.emplace(function.name, &function);
  }
  for (const UnitLog& log : linked) {
    std::ranges::copy(log.refused_counts, std::back_inserter(refused_counts_));
    for (const FunctionLog& function : log.functions) {
      add_earlier_decisions(linked_.emplace(function.name, function)->second);
    }
  }
}

void LinkLogs::add_earlier_decisions(FunctionLog& linked) const {
  std::vector<std::string> parts = linked.inlined;
  parts.push_back(linked.name);
  for (const std::string& part : parts) {
    std::set<std::string> copies;
    for (const auto* found : named(compiled_, part)) {
      const FunctionLog& earlier = **found;
      if (!copies.insert(earlier.fingerprint).second) continue;
      std::ranges::copy(earlier.decisions, std::back_inserter(linked.decisions));
      std::ranges::copy(earlier.sites, std::back_inserter(linked.sites));
      std::ranges::copy(earlier.withheld, std::back_inserter(linked.withheld));
      std::ranges::copy(earlier.offers, std::back_inserter(linked.offers));
    }
  }
  // Any of a function's overrides also acts before the link.
  for (Offer& offer : std::exchange(linked.offers, {})) {
    const bool withheld = std::ranges::count(linked.withheld_before_link, offer.key.knob) > 0;
    offer.key.fp_as_flags_allow |= withheld;
    (withheld ? linked.withheld : linked.offers).push_back(std::move(offer));
  }
}

UnitLog LinkLogs::completed(const UnitLog& compiled, const std::set<std::string>& watched) const {
  UnitLog log = compiled;
  if (!compiled.awaits_link) return log;
  log.functions = {};
  log.refused_counts = refused_counts_;
  for (const FunctionLog& function : compiled.functions) {
    if (!watched.contains(function.name)) continue;
    for (const FunctionLog* linked : named(linked_, function.name)) {
      if (linked->fingerprint == function.fingerprint) log.functions.emplace_back(*linked);
    }
  }
  return log;
}

}  // namespace truecost
