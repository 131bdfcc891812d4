// Remembers across wrappers that tuning is out of order, so that a build waits and warns once.
#pragma once

#include <filesystem>
#include <string_view>

namespace truecost::wrapper {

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
  [[nodiscard]] std::filesystem::file_time_type::duration age() const;

  std::filesystem::path marker_;
};

}  // namespace truecost::wrapper
