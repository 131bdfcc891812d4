// A build of a job, with all that is needed to run it again and to explain it.
#pragma once

#include <truecost/v1/compile_log.pb.h>

#include <map>
#include <memory>
#include <vector>

#include "daemon/build/snapshot.h"
#include "daemon/jobs/profile.h"
#include "models/search/lab.h"

namespace truecost {

struct Program : Build {
  std::shared_ptr<const Snapshot> snapshot;
  /// Watched builds only: for each region, the log of each of its copies.
  std::vector<std::vector<v1::FunctionLog>> logs;
  /// Watched builds only: for each region, the samples of all runs so far, by offset in its image.
  mutable std::vector<std::map<std::uint64_t, std::uint32_t>> samples;
};

/// All builds of a job are Programs.
inline const Program& as_program(const Build& build) { return static_cast<const Program&>(build); }

/// For each region of a watched program, the knobs that its code depended on. A loop's weight is
/// its part of the samples, where the line tables tell that.
std::vector<std::vector<Offer>> offers_of(const Program& program,
                                          const std::vector<Region>& regions);

}  // namespace truecost
