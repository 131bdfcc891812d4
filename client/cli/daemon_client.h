// The calls that the command line makes, with gRPC kept out of sight.
#pragma once

#include <truecost/v1/service.pb.h>

#include <functional>
#include <memory>
#include <optional>

#include "proto/locations.h"

namespace truecost {

class DaemonConnection;

/// Safe to use from several threads at once. A failed call throws Error.
class DaemonClient {
 public:
  static std::optional<DaemonClient> if_running(const Locations& locations);
  static DaemonClient started(const Locations& locations);

  [[nodiscard]] std::int64_t submit(const v1::JobSpec& spec) const;
  /// Blocks until the job has ended.
  v1::Job watch(std::int64_t job, const std::function<void(const v1::JobEvent&)>& on_event) const;
  void cancel(std::int64_t job) const;
  /// Both return the job.
  [[nodiscard]] std::int64_t import_plans(const v1::ImportPlansRequest& request) const;
  [[nodiscard]] std::int64_t roll_back(std::int64_t job) const;
  /// Nothing when the daemon has just left.
  [[nodiscard]] std::optional<v1::GetStatusResponse> status() const;
  void shut_down() const;

 private:
  DaemonClient(std::shared_ptr<DaemonConnection> connection, const Locations& locations)
      : connection_(std::move(connection)), log_(locations.log()) {}

  std::shared_ptr<DaemonConnection> connection_;
  std::filesystem::path log_;
};

}  // namespace truecost
