// Joins what the plugin saw in a link with what it saw in the compiles before it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>
#include "models/records/compile_log.h"

namespace truecost {

class LinkLogs {
 public:
  /// `compiled` are the logs of all watched compiles, and must outlive this.
  LinkLogs(const std::vector<UnitLog>& linked, const std::vector<const UnitLog*>& compiled);

  /// The compile's log, with each watched function as the link left it, if it left it at all.
  [[nodiscard]] UnitLog completed(const UnitLog& compiled,
                                  const std::set<std::string>& watched) const;

 private:
  void add_earlier_decisions(FunctionLog& linked) const;

  std::vector<std::string> refused_counts_;
  /// By name.
  std::multimap<std::string, FunctionLog> linked_;
  std::multimap<std::string, const FunctionLog*> compiled_;
};

}  // namespace truecost
