// Reads a run's samples, mappings, forks and execs from the kernel's ring buffers.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "daemon/perf/address_spaces.h"
#include "daemon/perf/sample_window.h"
#include "support/descriptor.h"
#include "support/seconds.h"

struct perf_event_mmap_page;

namespace truecost {

class Recorder {
 public:
  /// Attaches to a held command's parent, with a ring on each of `cpus`. With a period of zero it
  /// takes no samples. `ring_bytes` is a power of two, and at least a page.
  Recorder(pid_t parent, std::chrono::nanoseconds sample_period, const std::vector<unsigned>& cpus,
           std::size_t ring_bytes, const SampleWindow& window);

  /// One turns readable when its ring is half full.
  [[nodiscard]] std::vector<int> descriptors() const;
  /// Empties the rings while the command runs.
  void drain();
  /// Call once the command is gone.
  AddressSpaces& finish();

  [[nodiscard]] bool lost_records() const { return lost_records_; }
  /// The command's CPU time on the CPUs that have a ring.
  [[nodiscard]] Seconds time_seen() const;

 private:
  struct Ring {
    Descriptor event;
    std::shared_ptr<perf_event_mmap_page> page;
  };
  struct Record {
    std::uint64_t time = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  void collect(const Ring& ring);
  void replay_until(std::uint64_t time);

  std::size_t ring_bytes_;
  const SampleWindow& window_;
  std::vector<Ring> rings_;
  bool lost_records_ = false;
  /// The records that were collected but not yet replayed, and their bytes.
  std::vector<Record> pending_;
  std::string bytes_;
  AddressSpaces spaces_;
};

}  // namespace truecost
