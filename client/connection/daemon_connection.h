// A connection to the private daemon, which it starts on demand, or to a shared one.
#pragma once

#include <truecost/v1/service.grpc.pb.h>

#include <chrono>
#include <memory>

#include "support/locations.h"

namespace truecost {

/// Once a private daemon has left, calls fail at once with UNAVAILABLE.
class DaemonConnection {
 public:
  /// Null when no daemon is running. Creates nothing.
  static std::unique_ptr<DaemonConnection> connect(const Locations& locations);
  /// Starts truecostd, from beside this program, if none is running. Throws Error when it does not
  /// answer within `patience`.
  static std::unique_ptr<DaemonConnection> connect_or_start(const Locations& locations,
                                                            std::chrono::milliseconds patience);

  /// To the one that TRUECOST_SERVER names; null if it names none. It connects at the first call.
  /// Throws Error for a variable that makes no sense.
  static std::unique_ptr<DaemonConnection> connect_shared();
  /// The same daemon through this host's relay, which it starts if it has patience for that.
  /// Directly where there is no relay to be had.
  static std::unique_ptr<DaemonConnection> connect_relayed(
      const Locations& locations, std::chrono::milliseconds patience_for_start);
  /// HOST:PORT; empty if TRUECOST_SERVER names none.
  static std::string shared_address();

  [[nodiscard]] v1::Truecost::Stub& stub() const { return *stub_; }
  /// Gives a call its deadline and its token.
  void prepare(grpc::ClientContext& call, std::chrono::milliseconds patience) const;
  /// Why a call to a shared daemon failed, and what to do.
  [[nodiscard]] std::string explain(const grpc::Status& failure) const;
  [[nodiscard]] bool is_shared() const { return !address_.empty(); }

 private:
  static constexpr int kMaxMessageBytes = 64 << 20;

  explicit DaemonConnection(int socket);
  explicit DaemonConnection(std::string address);

  [[nodiscard]] bool answers(std::chrono::system_clock::time_point deadline) const;

  std::string address_;
  std::string token_;
  std::unique_ptr<v1::Truecost::Stub> stub_;
};

}  // namespace truecost
