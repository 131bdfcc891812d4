// A machine that a job measures on. It sees the job's files at the same paths as the daemon does.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "daemon/perf/meter.h"
#include "models/records/measurement.h"

namespace truecost {

/// No Error, so that nothing takes it for the fault of a candidate.
class NodeLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes one call at a time. Any may throw NodeLost.
class Node {
 public:
  using Files = std::vector<std::filesystem::path>;
  static constexpr std::int64_t kMissing = 0;

  virtual ~Node() = default;

  [[nodiscard]] virtual const NodeFacts& facts() const = 0;
  virtual Completion run(const Command& command, const std::stop_token& stop) = 0;
  /// Several commands run at once, as measure_together has it.
  virtual std::vector<Measurement> measure(const std::vector<Command>& commands,
                                           MeterOptions options, const std::stop_token& stop) = 0;
  /// Replaces each file by a new copy of its stand-in.
  virtual void install(const Isolation::StandIns& copies) = 0;
  /// Numbers that change when a file is written.
  virtual std::vector<std::int64_t> dates_of(const Files& files) = 0;
};

/// All have the same target. The first also makes the runs that need the build tree to themselves.
using Nodes = std::vector<std::unique_ptr<Node>>;

}  // namespace truecost
