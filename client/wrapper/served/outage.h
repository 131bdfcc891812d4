// Remembers across wrappers what is out of order, so that a build waits and warns once.
#pragma once

#include <filesystem>
#include <string_view>

namespace truecost::wrapper {

/// Unless a wrapper has given the same warning in the last few minutes.
void warn_once(const std::filesystem::path& state, std::string_view warning);

class Outage {
 public:
  /// Creates nothing.
  explicit Outage(const std::filesystem::path& folder);

  /// The daemon was given its full time within the last minute, in vain.
  [[nodiscard]] bool recent() const;
  /// Warns, unless another wrapper has already.
  void record(std::string_view cause) const;
  void clear() const;

 private:
  std::filesystem::path marker_;
};

}  // namespace truecost::wrapper
