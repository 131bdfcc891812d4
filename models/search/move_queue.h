// The settings that are left to try on one region, the most promising first.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/search/environment.h"
#include "models/search/experience.h"

namespace truecost {

/// Settings to lay over the best plan so far, for the sake of one region.
struct Move {
  std::size_t region = 0;
  Plan settings;
  /// The region's code when the move was proposed.
  std::string from_code;
  /// It stands for all moves of a trial, which are reported one by one.
  bool is_sum = false;
  /// As in Attempt, and with no gain yet.
  std::optional<MeasuredDecision> decision;
};

/// `plan` with `settings` laid over it.
Plan with_settings(Plan plan, const Plan& settings);

Attempt attempt_of(const Move& move, Outcome outcome, std::optional<MeasuredGain> gain = {});

class MoveQueue {
 public:
  MoveQueue(std::size_t region, Experience& experience)
      : region_(region), experience_(&experience) {}

  /// Forgets the waiting moves, for new ones that start from `code`.
  void restart(std::string code);
  /// Passes over settings that were already tried from the present code.
  void add(Plan settings, double promise, std::optional<MeasuredDecision> decision = {});
  /// Returns a move that was taken and not tried.
  void put_back(const Move& move);

  /// Of the best move; 0 when none is left.
  [[nodiscard]] double best_promise() const;
  std::optional<Move> take();
  void report(const Move& move, Outcome outcome, std::optional<MeasuredGain> gain);

 private:
  struct Entry {
    Plan settings;
    double promise = 0;
    std::optional<MeasuredDecision> decision;
  };
  struct Past {
    std::string from_code;
    double promise = 0;
    Outcome outcome = Outcome::kNoGain;
  };

  [[nodiscard]] double promise_now(const Entry& entry) const;
  [[nodiscard]] std::vector<Entry>::const_iterator best() const;

  std::size_t region_;
  Experience* experience_;
  std::string code_;
  std::vector<Entry> waiting_;
  std::map<Plan, Past> taken_;
  /// Falls each time that a knob is taken, and is restored when it pays, so that the first trials
  /// spread over many knobs and the later ones stay with those that work.
  std::map<KnobId, double> favour_;
};

}  // namespace truecost
