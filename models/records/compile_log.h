// What the plugin saw in one source file. compile_log.proto says what each field means.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "models/plan/plan.h"

namespace truecost {

struct SourceLine {
  /// Without its folder.
  std::string file;
  /// 0 for code that the compiler could give no one line.
  unsigned line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// A cost query, in the words of an override and its CostMatch.
struct Operation {
  KnobId knob;
  std::string op;
  std::string type;

  [[nodiscard]] bool is_vector() const { return type.starts_with('v'); }
  [[nodiscard]] bool is_on_mask() const { return is_vector() && type.ends_with("i1"); }
  auto operator<=>(const Operation&) const = default;
};

/// What LLVM charges for all `count` of one operation in a piece of code.
struct Price {
  Operation operation;
  double count = 0;
  double cost = 0;
};
using Prices = std::vector<Price>;

/// A knob that a function's code depended on.
struct Offer {
  OverrideKey key;
  std::optional<int> current;
  double weight = 1;
  std::vector<int> flipping_values;
  double relevance = 1;
  /// Of its site, or else of its function, whose logs have them.
  Features features;

  /// The most promising first.
  [[nodiscard]] std::vector<int> values_to_try() const {
    std::vector<int> listed = flipping_values;
    listed.insert(listed.end(), key.knob->trial_values);
    std::vector<int> values;
    for (const int value : listed) {
      if (value != current && value >= key.knob->min && value <= key.knob->max &&
          std::ranges::count(values, value) == 0)
        values.push_back(value);
    }
    return values;
  }
};

struct Decision {
  std::string transform;
  std::string site;
  bool fired = false;
  std::string summary;
  std::optional<double> predicted_cost;
  int width = 0;
  Prices prices;
};

struct SiteLog {
  std::string id;
  std::vector<SourceLine> lines;
  SourceLine start;
  Features features;
};

struct FunctionLog {
  std::string name;
  std::string fingerprint;
  bool shared = false;
  std::string code;
  std::vector<Offer> offers;
  std::vector<Offer> withheld;
  std::vector<Decision> decisions;
  std::vector<SiteLog> sites;
  SourceLine start;
  bool beside_reals = false;
  std::string isa;
  Prices prices;
  std::vector<std::string> inlined;
  std::vector<KnobId> withheld_before_link;
  bool local = false;
  Features features;
  Plan rules;
};

inline Features features_at(const FunctionLog& log, const std::string& site) {
  const auto found = std::ranges::find(log.sites, site, &SiteLog::id);
  if (found != log.sites.end()) return found->features;
  return site.empty() ? log.features : Features();
}

inline FunctionLog without_offers(FunctionLog log) {
  log.offers = log.withheld = std::vector<Offer>();
  log.offers.shrink_to_fit();
  log.withheld.shrink_to_fit();
  return log;
}

struct CounterLayout {
  struct Block {
    std::optional<std::uint64_t> counter;
    std::vector<unsigned> successors;
  };
  struct Site {
    unsigned number = 0;
    unsigned block = 0;
    std::optional<std::uint64_t> select;
    std::optional<std::uint64_t> callees;
    std::optional<std::uint64_t> sizes;
  };
  struct Function {
    std::string name;
    std::string fingerprint;
    bool shared = false;
    std::vector<Block> blocks;
    std::vector<Site> sites;
    std::vector<unsigned> callees;
  };

  std::string file;
  std::uint64_t bytes = 0;
  std::vector<Function> functions;
};

struct UnitLog {
  std::string source;
  std::string stamp;
  std::vector<FunctionLog> functions;
  bool awaits_link = false;
  bool sets_fp_environment = false;
  std::vector<std::string> countable;
  std::vector<std::string> refused_counts;
  std::optional<CounterLayout> counters;
};

}  // namespace truecost
