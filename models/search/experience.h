// What earlier searches, and this one so far, have found out.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "models/records/cost_model.h"

namespace truecost {

/// The store holds these numbers.
enum class Outcome : std::uint8_t {
  kSameCode = 0,
  kSlower = 1,
  kNoGain = 2,
  kFaster = 3,
  // These two rule nothing out: the next job may have other limits and checks, or better luck.
  /// The build failed, or broke a limit.
  kNotBuilt = 4,
  kRunFailed = 5
};

/// The logarithm of a speed-up, and its standard error.
struct MeasuredGain {
  double mean = 0;
  double error = 0;
};

/// A setting that was tried on a region, starting from some code.
struct Attempt {
  /// With the files that the setting is for.
  std::string code;
  KnobId knob;
  std::string setting;
  Outcome outcome = Outcome::kNoGain;
  /// The region's, where it was screened to the end.
  std::optional<MeasuredGain> gain;
  /// Where it has a gain, and is one setting that took the place of LLVM's own decision.
  std::optional<MeasuredDecision> decision;
};

class Experience {
 public:
  /// From earlier jobs on any program.
  void add_tally(KnobId knob, int tries, int wins);
  /// From earlier jobs on this workload.
  void add_earlier(const Attempt& attempt);
  void add(const Attempt& attempt);
  void adopt(std::vector<Belief> beliefs) { beliefs_ = std::move(beliefs); }
  [[nodiscard]] const std::vector<Belief>& beliefs() const { return beliefs_; }

  /// How much more often than the average knob this one has paid.
  [[nodiscard]] double edge(KnobId knob) const;
  /// An earlier job showed that this setting does nothing for this code, or harms it.
  [[nodiscard]] bool rules_out(const std::string& code, const std::string& setting) const;
  [[nodiscard]] const std::vector<Attempt>& new_attempts() const { return new_attempts_; }

 private:
  struct Tally {
    double tries = 0;
    double wins = 0;
  };
  std::map<KnobId, Tally> by_knob_;
  /// Starts from a guess of one win in ten.
  Tally overall_{.tries = 20, .wins = 2};
  std::map<std::pair<std::string, std::string>, Outcome> earlier_;
  std::vector<Attempt> new_attempts_;
  std::vector<Belief> beliefs_;
};

}  // namespace truecost
