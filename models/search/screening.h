// Decides which candidates deserve more runs, and which have won or lost.
//
// Runs come in blocks: the best build so far and a few candidates, once each in shuffled order. A
// candidate is judged on its own region's cost against the best build's in the same block.
#pragma once

#include <functional>
#include <vector>

#include "models/search/environment.h"
#include "models/search/move_queue.h"

namespace truecost {

struct Candidate {
  Move move;
  BuildPtr build;
  std::vector<double> gains;
};

class Screening {
 public:
  /// A gain in a region below this is not worth an override.
  static constexpr double kLeastGain = 0.015;

  /// Takes the first estimates of noise and shares from two or more runs of the baseline.
  explicit Screening(const std::vector<Costs>& baseline_runs);

  void add_reference(const Costs& costs);
  /// Two runs of the best build, made at once. From then on such runs tell the noise.
  void add_twins(const Costs& one, const Costs& other);
  /// The best build is now faster in a region, and presumably as noisy as before.
  void shift_reference(std::size_t region, double gain);
  [[nodiscard]] const std::vector<double>& shares() const { return shares_; }
  /// The share of the whole time that a candidate seems to save.
  [[nodiscard]] double saving(const Candidate& candidate) const;
  /// The spread of one block's gain in a region.
  [[nodiscard]] double noise(std::size_t region) const { return noise_[region]; }
  /// The spread of the gain between two whole runs, one after the other.
  [[nodiscard]] double serial_noise() const;

  void enter(Move move, BuildPtr build);
  void record(const Build& build, const Costs& costs, const Costs& reference);
  /// The builds with most left to learn, those never run first; none once all is decided.
  [[nodiscard]] std::vector<BuildPtr> next_builds(std::size_t most) const;

  [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }
  /// For each region; null where there is no candidate.
  [[nodiscard]] std::vector<const Candidate*> leaders() const;

  std::vector<Candidate> take_if(const std::function<bool(const Candidate&)>& chosen);
  /// Those that are unlikely to gain at all.
  std::vector<Candidate> take_losers();
  /// Each region's leader, if it is ahead of the best build by so many standard errors. None
  /// until together they save that much of the whole time.
  std::vector<Candidate> take_winners(double errors, double least_saving);
  [[nodiscard]] Outcome outcome(const Candidate& candidate) const;
  [[nodiscard]] MeasuredGain standing(const Candidate& candidate) const;

 private:
  void update_shares();
  [[nodiscard]] bool is_ahead(const Candidate& candidate, double errors) const;

  std::vector<Candidate> candidates_;
  /// For each region, the best build's latest costs.
  std::vector<std::vector<double>> reference_;
  /// For each region, the latest gains between twins; empty where builds run one at a time.
  std::vector<std::vector<double>> twin_gains_;
  std::vector<double> noise_;
  std::vector<double> shares_;
};

}  // namespace truecost
