// The wrapper's calls to the daemon.
#pragma once

#include <chrono>
#include <memory>

#include "models/records/compile.h"
#include "support/error.h"
#include "support/locations.h"

namespace truecost {

class DaemonConnection;

/// The daemon is down or slow, and has not refused.
class Unanswered : public Error {
 public:
  using Error::Error;
};

/// Calls throw Error when the daemon refuses, or does not answer within the patience.
class PlanClient {
 public:
  struct Options {
    std::chrono::milliseconds patience;
    bool start_daemon = false;
    /// It then asks no shared daemon.
    bool in_job = false;
  };

  PlanClient(Locations locations, Options options);
  ~PlanClient();

  /// The plan has been checked against the catalogue.
  PlanAnswer ask(const PlanRequest& request);
  void report(const CompileReport& report);

 private:
  template <typename Call>
  void call(Call make_call);

  Locations locations_;
  Options options_;
  std::unique_ptr<DaemonConnection> connection_;
};

}  // namespace truecost
