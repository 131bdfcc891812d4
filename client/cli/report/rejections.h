// What a tuning tried and did not keep, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/store/store_reader.h"

namespace truecost {

struct Rejection {
  /// Demangled; empty for a file or for several functions.
  std::string function;
  std::string setting;
  std::string reason;
  /// Of the function or loop, over the best plan at that time.
  std::optional<double> speedup;
};

struct Rejections {
  /// The nearest misses first. Candidates that went wrong are the result's findings instead.
  std::vector<Rejection> listed;
  /// Settings that gave code which was known already.
  int same_code = 0;
};

Rejections rejections_of(const StoreReader& store, const Job& job);

}  // namespace truecost
