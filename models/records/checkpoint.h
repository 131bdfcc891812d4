// What resumes a job. checkpoint.proto says what each field means.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "models/records/job.h"

namespace truecost {

struct TuneCheckpoint : SearchWork {
  struct Undecided {
    std::string code;
    std::string setting;
  };

  double spent_seconds = 0;
  Plan best;
  Plan with_leaders;
  std::vector<Undecided> undecided;
  std::set<std::uint64_t> machine_codes;
};

struct SweepCheckpoint {
  struct Sample {
    std::string region;
    std::string code;
    double cost = 0;
    double reference = 0;
  };

  std::string metric;
  std::vector<Sample> samples;
};

}  // namespace truecost
