// An override as the store holds it.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "models/plan/plan.h"

namespace truecost {

struct StoredOverride : Override {
  /// Rises from one to the next.
  std::int64_t id = 0;
  /// The one whose revision brought it.
  std::int64_t job = 0;
  std::string project;
  std::string target;
  /// Such as "clang 22.1.8".
  std::string compiler;
  std::string flags;
  /// As in Source, of the compile that it was confirmed on. Empty where that is not known.
  std::string definitions;
  bool served = true;
};

}  // namespace truecost
