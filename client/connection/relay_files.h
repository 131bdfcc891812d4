// The files through which wrappers find a relay, and learn from it without a call. There is one
// relay for each host, shared daemon, target and set of credentials.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "support/locations.h"

namespace truecost {

/// Has truecost-cc-full be a relay.
inline constexpr const char* kRelayOption = "--relay";

class RelayFiles {
 public:
  /// For so long after the relay has asked, wrappers take the server's plans to be unchanged.
  static constexpr std::chrono::milliseconds kLease{1000};

  /// For the daemon that TRUECOST_SERVER names.
  explicit RelayFiles(const Locations& locations);

  /// Its name in the home's folder of sockets.
  [[nodiscard]] std::string socket() const { return name_ + ".sock"; }
  /// The server's last answer, with which the next is compared.
  [[nodiscard]] std::filesystem::path versions() const { return folder_ / (name_ + ".versions"); }

  /// A text as that of PlanStamps; it is dated when the server was asked.
  [[nodiscard]] std::filesystem::path generation() const {
    return folder_ / (name_ + ".generation");
  }
  /// Empty once its lease has ended.
  [[nodiscard]] std::string read_generation() const;

  /// Each relay of this home then leaves. Returns how many there were.
  static int stop_all(const Locations& locations);

 private:
  std::filesystem::path folder_;
  std::string name_;
};

}  // namespace truecost
