// Settles on fresh pairs of runs whether one build beats another.
#pragma once

#include <optional>
#include <random>
#include <string>

#include "daemon/jobs/workbench.h"
#include "models/confirmation.h"
#include "models/search/duel.h"

namespace truecost {

class Contest {
 public:
  Contest(Workbench& bench, BuildPtr reference, BuildPtr candidate, double min_gain,
          std::mt19937_64& random);

  /// Half of the pairs then use the same two programs at other addresses.
  void add_layout(BuildPtr reference, BuildPtr candidate);

  /// Whether it needs another pair, or with `has_time`, could use one.
  [[nodiscard]] bool wants_pair(bool has_time) const;
  /// False when a run went wrong.
  [[nodiscard]] bool run_pair();

  [[nodiscard]] bool won() const { return !duel_.slowed_command() && confirmation_.passed(); }
  [[nodiscard]] v1::Speedup speedup() const;
  [[nodiscard]] const std::vector<double>& gains() const { return confirmation_.gains(); }
  /// Why the candidate won or did not, in plain words.
  [[nodiscard]] std::string verdict() const;

 private:
  Workbench& bench_;
  double min_gain_;
  std::mt19937_64& random_;
  Confirmation confirmation_;
  Duel duel_;
  std::optional<Duel> shifted_;
};

}  // namespace truecost
