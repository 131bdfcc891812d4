// What calibration observes, and how two sets of observations compare.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/calibration/corpus.h"
#include "models/records/compile_log.h"

namespace truecost {

double total_cost(const Prices& prices);

/// The data that each kernel is timed on, in the order of calibration_timer.c.
inline constexpr std::array kDataSets = {"short loops", "loops of a few hundred", "dense masks",
                                         "random masks", "large arrays with sparse masks"};
using Gains = std::array<double, kDataSets.size()>;

/// From this one on, the data fits in the vectors of any width with no remainder.
inline constexpr std::size_t kFirstSteadyDataSet = 2;

double mean(const Gains& gains);
/// A forced width also costs a loop its vectorized remainder, so widths are compared without one.
double steady_mean(const Gains& gains);

/// One kernel under one plan.
struct Observation {
  /// The same for the same machine code.
  std::string code;
  double code_bytes = 0;
  /// Of the kernel's own transform, in plain words.
  std::string decision;
  /// The loop vectorizer's lanes; 0 where it had no choice.
  int width = 0;
  /// For one iteration of the source's loop.
  Prices prices;
  /// Over LLVM's own code.
  Gains gains{};
};

/// By index in the corpus.
using Observations = std::map<std::size_t, Observation>;

/// What one kernel's gain counts for.
double worth_of_gain(double gain);

/// What a change does to the kernels whose code it changes.
struct Effect {
  int changed = 0;
  /// Their mean, for each kind of data.
  Gains gains{};
  /// Their sum, with losses weighing more than gains, and less a charge for larger code.
  double worth = 0;

  [[nodiscard]] bool helps() const;
  /// The kind of data that it slows most, if it slows any.
  [[nodiscard]] std::optional<std::size_t> slowed_data() const;
};

/// Over the kernels of these roles that `after` holds.
Effect effect_of(const Observations& before, const Observations& after,
                 const std::vector<Kernel>& corpus, std::initializer_list<KernelRole> roles);

}  // namespace truecost
