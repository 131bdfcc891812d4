// What explains and reproduces a result. evidence.proto says what each field means.
#pragma once

#include <string>
#include <vector>

#include "models/plan/plan.h"

namespace truecost {

struct Evidence {
  std::string unit;
  std::string symbol;
  std::string compiler;
  std::vector<std::string> flags;
  Plan model;
  std::string source;
  std::string bitcode;
  std::vector<std::string> loop_before;
  std::vector<std::string> loop_after;
};

}  // namespace truecost
