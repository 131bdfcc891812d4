// Starts truecostd, or a relay, so that it keeps nothing of the build or terminal that first needed
// it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "support/locations.h"

namespace truecost {

class DaemonProcess {
 public:
  /// The process outlives this object. Throws Error when it cannot be started.
  DaemonProcess(const Locations& locations, const std::vector<std::string>& command);

  /// It has exited because another daemon held the lock. Throws Error when it has failed.
  [[nodiscard]] bool gave_way() const;

 private:
  std::filesystem::path log_;
  pid_t pid_ = 0;
};

}  // namespace truecost
