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

/// The request is sound, but does not suit the present state.
class NotNow : public Error {
 public:
  using Error::Error;
};

/// The request passes a stated limit.
class TooMuch : public Error {
 public:
  using Error::Error;
};

class NotFound : public Error {
 public:
  using Error::Error;
};

}  // namespace truecost
