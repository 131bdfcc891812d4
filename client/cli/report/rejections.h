// What a tuning tried and did not keep, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/report/document.h"
#include "daemon/store/store_reader.h"

namespace truecost {

struct Rejection {
  /// Demangled; empty for a file or for several functions.
  std::string function;
  std::string setting;
  std::string reason;
  /// Of the function or loop, over the best plan at that time.
  std::optional<Speedup> speedup;
  /// What the setting does, as a predicate.
  std::string effect;
};

struct Rejections {
  /// The nearest misses first. Candidates that went wrong are the result's findings instead.
  std::vector<Rejection> listed;
  /// Settings that gave code which was known already.
  int same_code = 0;
};

Rejections rejections_of(const StoreReader& store, const Job& job);

/// In no tone of a win, whatever one screening showed.
Cell rejected_gain(const Rejection& rejection);

}  // namespace truecost
