// The calls that the command line makes, with gRPC kept out of sight.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "models/records/compile.h"
#include "models/records/job.h"
#include "support/locations.h"

namespace truecost {

class DaemonConnection;

/// Safe to use from several threads at once. A failed call throws Error.
class DaemonClient {
 public:
  static std::optional<DaemonClient> if_running(const Locations& locations);
  static DaemonClient started(const Locations& locations);
  /// The one that TRUECOST_SERVER names, if any.
  static std::optional<DaemonClient> shared();

  [[nodiscard]] std::int64_t submit(const JobSpec& spec) const;
  /// A budget of 0 keeps the job's own.
  void resume(std::int64_t job, const Surroundings& caller, double budget_seconds) const;
  /// Blocks until the job has ended.
  Job watch(std::int64_t job, const std::function<void(const JobEvent&)>& on_event) const;
  void cancel(std::int64_t job) const;
  struct Imported {
    std::int64_t job = 0;
    /// Overrides for the same code that are no longer served.
    std::size_t replaced = 0;
  };
  [[nodiscard]] Imported import_plans(const PlanSet& plans, const std::string& directory,
                                      const std::string& file) const;
  /// Returns the job.
  [[nodiscard]] std::int64_t roll_back(std::int64_t job, bool undo) const;
  /// Returns how many samples went.
  [[nodiscard]] std::uint64_t prune(unsigned days) const;
  /// Nothing when a private daemon has just left.
  [[nodiscard]] std::optional<DaemonStatus> status() const;
  void shut_down() const;

 private:
  DaemonClient(std::shared_ptr<DaemonConnection> connection, const Locations& locations)
      : connection_(std::move(connection)), log_(locations.log()) {}

  template <typename Method, typename Request, typename Response>
  bool call(Method method, const Request& request, Response& response,
            std::chrono::seconds patience, bool may_have_left = false) const;

  std::shared_ptr<DaemonConnection> connection_;
  std::filesystem::path log_;
};

}  // namespace truecost
