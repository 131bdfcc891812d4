// Collects one output stream of a command.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "support/descriptor.h"

struct XXH3_state_s;

namespace truecost {

class OutputPipe {
 public:
  explicit OutputPipe(std::size_t kept_bytes);

  [[nodiscard]] int read_end() const { return read_end_.get(); }
  [[nodiscard]] int write_end() const { return write_end_.get(); }

  /// Takes what is there, without blocking. Says whether the writer is filling the pipe quickly.
  bool drain();
  /// See kMaxOutputBytes.
  [[nodiscard]] std::string take();

 private:
  Descriptor read_end_;
  Descriptor write_end_;
  std::size_t kept_bytes_;
  std::size_t capacity_ = 0;
  std::string text_;
  std::size_t excess_bytes_ = 0;
  std::shared_ptr<XXH3_state_s> excess_hash_;
};

}  // namespace truecost
