#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace truecost {

/// A failure that the user is shown: its message names the cause and the next step.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace truecost
