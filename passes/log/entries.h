// The messages of compile_log.proto that steerings fill in.
#pragma once

#include <set>

#include <optional>
#include <vector>

#include "models/plan/plan.h"
#include "passes/analysis/prices.h"

namespace truecost::passes {

struct Option {
  OverrideKey key;
  std::optional<int> current;
  double weight = 1;
  double relevance = 1;
  std::vector<int> flipping_values;
  bool withheld = false;
  /// The decision is carried into the callers that inline the function.
  bool before_inlining = false;
};

struct Decision {
  std::string transform;
  std::string site;
  bool fired = false;
  std::string summary;
  std::optional<double> predicted_cost;
  int width = 0;
  PriceTally prices;
};

using SourceLine = std::pair<std::string, unsigned>;

/// As SiteLog in compile_log.proto.
struct SiteLines {
  std::set<SourceLine> lines;
  SourceLine start;
  Features features;
};

}  // namespace truecost::passes
