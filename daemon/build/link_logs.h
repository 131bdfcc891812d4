// Joins what the plugin saw in a link with what it saw in the compiles before it.
#pragma once

#include <truecost/v1/compile_log.pb.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace truecost {

class LinkLogs {
 public:
  /// `compiled` are the logs of all watched compiles, and must outlive this.
  LinkLogs(const std::vector<v1::UnitLog>& linked, const std::vector<const v1::UnitLog*>& compiled);

  /// The compile's log, with each watched function as the link left it, if it left it at all.
  [[nodiscard]] v1::UnitLog completed(const v1::UnitLog& compiled,
                                      const std::set<std::string>& watched) const;

 private:
  void add_earlier_decisions(v1::FunctionLog& linked) const;

  /// By name.
  std::multimap<std::string, v1::FunctionLog> linked_;
  std::multimap<std::string, const v1::FunctionLog*> compiled_;
};

}  // namespace truecost
