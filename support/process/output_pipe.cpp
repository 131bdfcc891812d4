#include "support/process/output_pipe.h"

#include <fcntl.h>
#include <xxhash.h>

#include <array>
#include <string_view>

#include "support/process/process.h"

namespace truecost {

OutputPipe::OutputPipe(std::size_t kept_bytes)
    : kept_bytes_(kept_bytes), excess_hash_(XXH3_createState(), XXH3_freeState) {
  XXH3_64bits_reset(excess_hash_.get());
  std::array<int, 2> ends = {-1, -1};
  read_end_ = Descriptor(::pipe2(ends.data(), O_CLOEXEC) == 0 ? ends[0] : -1, "pipe");
  write_end_ = Descriptor(ends[1]);
  ::fcntl(read_end(), F_SETFL, O_NONBLOCK);
  // The most that Linux grants by default. The writer then seldom has to wait for us.
  ::fcntl(read_end(), F_SETPIPE_SZ, 1 << 20);
  capacity_ = ::fcntl(read_end(), F_GETPIPE_SZ);
}

bool OutputPipe::drain() {
  std::array<char, 1 << 16> buffer;
  std::size_t total = 0;
  // Bounded, so that an endless writer cannot keep us from its time limit.
  while (total < capacity_) {
    const ssize_t size = ::read(read_end(), buffer.data(), buffer.size());
    if (size <= 0) break;
    total += size;
    std::string_view chunk(buffer.data(), size);
    const std::string_view kept = chunk.substr(0, kept_bytes_ - text_.size());
    text_ += kept;
    chunk.remove_prefix(kept.size());
    excess_bytes_ += chunk.size();
    XXH3_64bits_update(excess_hash_.get(), chunk.data(), chunk.size());
    if (static_cast<std::size_t>(size) < buffer.size()) break;
  }
  return total >= capacity_ / 16;
}

std::string OutputPipe::take() {
  drain();
  if (excess_bytes_ > 0) {
    text_ += fmt::format("\n[{} more bytes with the hash x{:016x}]\n", excess_bytes_,
                         XXH3_64bits_digest(excess_hash_.get()));
  }
  return std::move(text_);
}

}  // namespace truecost
