// A build of a job, with all that is needed to run it again and to explain it.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "daemon/build/snapshot.h"
#include "daemon/profile/profile.h"
#include "models/records/compile_log.h"
#include "models/search/build.h"
#include "support/seconds.h"

namespace truecost {

struct Program : Build {
  /// For each hot function, the log of each of its copies.
  using Logs = std::vector<std::vector<FunctionLog>>;
  /// The region that a function's code belongs to, from each offset in its image on.
  using Stretches = std::map<std::uint64_t, std::size_t>;

  /// The part that holds an offset in a function, or else the function.
  [[nodiscard]] std::size_t region_at(std::size_t function, std::uint64_t offset) const {
    if (stretches.empty()) return function;
    const auto after = stretches[function].upper_bound(offset);
    return after == stretches[function].begin() ? function : std::prev(after)->second;
  }

  std::shared_ptr<const Snapshot> snapshot;
  /// The user's build may give other code for its plan.
  bool patched = false;
  /// Its plan is not known to the job.
  bool from_plan_file = false;
  /// Over the baseline's, as far as its patches show.
  Seconds added_compile_time{};

  // Watched builds only.
  Logs logs;
  std::vector<Stretches> stretches;
  /// For each hot function, the samples of all runs so far, by offset in its image.
  mutable std::vector<std::map<std::uint64_t, std::uint32_t>> samples;
};

/// All builds of a job are Programs.
inline const Program& as_program(const Build& build) { return static_cast<const Program&>(build); }

}  // namespace truecost
