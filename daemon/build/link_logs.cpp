#include "daemon/build/link_logs.h"

#include <algorithm>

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

LinkLogs::LinkLogs(const std::vector<v1::UnitLog>& linked,
                   const std::vector<const v1::UnitLog*>& compiled) {
  for (const v1::UnitLog* log : compiled) {
    for (const v1::FunctionLog& function : log->functions())
      compiled_.emplace(function.name(), &function);
  }
  for (const v1::UnitLog& log : linked) {
    for (const v1::FunctionLog& function : log.functions()) {
      add_earlier_decisions(linked_.emplace(function.name(), function)->second);
    }
  }
}

void LinkLogs::add_earlier_decisions(v1::FunctionLog& linked) const {
  std::vector<std::string> parts(linked.inlined().begin(), linked.inlined().end());
  parts.push_back(linked.name());
  for (const std::string& part : parts) {
    std::set<std::string> copies;
    for (const auto* found : named(compiled_, part)) {
      const v1::FunctionLog& earlier = **found;
      if (!copies.insert(earlier.fingerprint()).second) continue;
      linked.mutable_decisions()->MergeFrom(earlier.decisions());
      linked.mutable_sites()->MergeFrom(earlier.sites());
      linked.mutable_withheld()->MergeFrom(earlier.withheld());
      for (const v1::Option& option : earlier.options()) *linked.add_options() = option;
    }
  }
  // Any of a function's overrides also acts before the link.
  google::protobuf::RepeatedPtrField<v1::Option> offered;
  for (v1::Option& option : *linked.mutable_options()) {
    if (std::ranges::count(linked.withheld_before_link(), option.override().knob()) == 0) {
      *offered.Add() = option;
    } else {
      option.mutable_override()->set_fp_as_flags_allow(true);
      *linked.add_withheld() = option;
    }
  }
  linked.mutable_options()->Swap(&offered);
}

v1::UnitLog LinkLogs::completed(const v1::UnitLog& compiled,
                                const std::set<std::string>& watched) const {
  v1::UnitLog log = compiled;
  if (!compiled.awaits_link()) return log;
  log.clear_functions();
  for (const v1::FunctionLog& function : compiled.functions()) {
    if (!watched.contains(function.name())) continue;
    for (const v1::FunctionLog* linked : named(linked_, function.name())) {
      if (linked->fingerprint() == function.fingerprint()) *log.add_functions() = *linked;
    }
  }
  return log;
}

}  // namespace truecost
