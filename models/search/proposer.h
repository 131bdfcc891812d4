// Chooses the moves for the next trials: one for every region in each, and only those that
// give code not seen before.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "models/search/environment.h"
#include "models/search/experience.h"
#include "models/search/move_queue.h"

namespace truecost {

/// The moves that go into one build.
using Trial = std::vector<Move>;

Plan with_moves(Plan plan, const Trial& trial);

class Proposer {
 public:
  Proposer(SearchEnvironment env, std::size_t regions, Experience& experience,
           std::function<bool(const OverrideKey&)> allowed);

  /// Proposes from this watched build's offers from now on.
  void rebase(const Build& best, const std::vector<double>& shares);
  /// Puts settings ahead of all others, to be judged on the whole program.
  void suggest(Plan settings);
  /// Up to `count` trials, found within about `patience`. None once nothing is left to try, or
  /// only the `reserve` is left.
  std::vector<Trial> propose(std::size_t count, Seconds patience, Seconds reserve);
  /// Tries the halves of a trial that failed, to find the move at fault.
  void split(Trial failed, Outcome reason);

  /// False when the region's code in this build was claimed before.
  bool claim_code(std::size_t region, const Codes& codes);
  /// The code was not measured after all.
  void release_code(std::size_t region, const Codes& codes);
  void report(const Move& move, Outcome outcome, std::optional<MeasuredGain> gain = {});
  void put_back(const Move& move);

 private:
  [[nodiscard]] std::size_t whole() const { return queues_.size() - 1; }
  void enqueue(std::size_t region, const std::vector<Offer>& offers,
               std::map<Plan, std::pair<Plan, double>>& everywhere);
  [[nodiscard]] std::size_t whole_program_trials(std::size_t count) const;
  /// Those that have fewer than `wanted` moves ready, and can share a trial.
  [[nodiscard]] std::vector<std::size_t> regions_due(std::size_t wanted) const;
  [[nodiscard]] bool repays_preview(const std::vector<std::size_t>& due) const;
  Trial take_for_preview(std::size_t narrow_wanted, std::size_t whole_wanted);
  void preview(const std::vector<Trial>& trials);
  Trial take_ready();

  SearchEnvironment env_;
  const Experience& experience_;
  std::function<bool(const OverrideKey&)> allowed_;
  Plan best_plan_;
  Codes best_codes_;
  std::vector<double> shares_;
  std::vector<MoveQueue> queues_;
  /// Moves whose preview did not rule them out.
  std::vector<std::deque<Move>> ready_;
  std::vector<std::set<std::string>> previewed_codes_;
  std::vector<std::set<std::string>> built_codes_;
  std::vector<Plan> suggestions_;
  std::deque<Trial> halves_;
};

}  // namespace truecost
