// Answers compiles, on a connection of its own, so that they never wait for a job's writes.
//
// Safe to call from any thread.
#pragma once

#include <truecost/v1/service.pb.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "models/plan/plan.h"

namespace truecost {

class ServedPlans {
 public:
  /// The digests of the sources that have each name.
  using Files = std::map<std::string, std::set<std::string>>;

  explicit ServedPlans(const std::filesystem::path& database);
  ~ServedPlans();

  /// The overrides of the compile's files, and those of templates and inline functions.
  Plan plan(const std::string& target, const v1::Compile& compile);
  /// The overrides for all instruction sets; the plugin gives each function its own. Throws Error
  /// when the compile asks for a version that does not exist.
  Plan model(const std::string& target, const v1::Compile& compile);
  /// Both of those. It is only to be sent: the plan is in it as bytes.
  void answer(const std::string& target, const v1::Compile& compile, v1::GetPlanResponse& response);
  v1::ListOverridesResponse list(const std::string& target, const v1::Page& page);

  /// After a change to what is served.
  void forget();

 private:
  struct Connection;

  // These are called with the mutex held.
  /// Appends to a serialized plan. `stale` gets the digests of the texts that overrides for these
  /// files were made for instead.
  void add_overrides(const std::string& target, const v1::Compile& compile, const Files& files,
                     std::string& plan, std::set<std::string>& stale);
  Plan read_model(const std::string& target, const v1::Compile& compile);
  /// What all files that are compiled this way get, as a serialized v1::Plan.
  const std::string& common_part(const std::string& target, const v1::Compile& compile);

  std::mutex mutex_;
  std::unique_ptr<Connection> connection_;
  std::map<std::string, std::string> common_parts_;
  std::size_t cached_bytes_ = 0;
};

}  // namespace truecost
