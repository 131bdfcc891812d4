// A connection to the private daemon, which it starts on demand.
#pragma once

#include <truecost/v1/service.grpc.pb.h>

#include <chrono>
#include <memory>

#include "proto/locations.h"

namespace truecost {

/// It never reconnects: once its daemon has left, calls fail at once with UNAVAILABLE.
class DaemonConnection {
 public:
  /// Null when no daemon is running. Creates nothing.
  static std::unique_ptr<DaemonConnection> connect(const Locations& locations);
  /// Starts truecostd, from beside this program, if none is running. Throws Error when it does not
  /// answer within `patience`.
  static std::unique_ptr<DaemonConnection> connect_or_start(const Locations& locations,
                                                            std::chrono::milliseconds patience);

  [[nodiscard]] v1::Truecost::Stub& stub() const { return *stub_; }

 private:
  explicit DaemonConnection(int socket);

  [[nodiscard]] bool answers(std::chrono::system_clock::time_point deadline) const;

  std::unique_ptr<v1::Truecost::Stub> stub_;
};

}  // namespace truecost
