// Owns a file descriptor.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "support/error.h"

namespace truecost {

inline std::string describe_errno(int error = errno) {
  return std::generic_category().message(error);
}

class Descriptor {
 public:
  Descriptor() = default;
  /// Takes a system call's result; a failed one gives an empty Descriptor.
  explicit Descriptor(int number) : number_(number) {}
  /// Throws Error when the call has failed.
  Descriptor(int number, const char* call) : number_(number) {
    if (number < 0) throw Error("{} failed: {}", call, describe_errno());
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

}  // namespace truecost
