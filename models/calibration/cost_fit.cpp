#include "models/calibration/cost_fit.h"

#include <Eigen/SparseCholesky>
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <span>

namespace truecost {
namespace {

constexpr int kIterations = 12;
// How much one term's distance from 1 counts, against one sample's error of the same size.
constexpr double kHold = 1.5;
// Beyond this error a sample counts less, since something else than its operations slows it.
constexpr double kUsualError = 0.3;
constexpr double kLongestStep = 0.5;
// The share of a kernel's scalar time that remains, before it is fitted.
constexpr double kUsualRemainder = 0.1;
// Few and far apart, so that two calibrations come to the same.
constexpr std::array kPercentages = {25, 35, 50, 70, 100, 140, 200, 280, 400, 560, 800, 1600};
// A term that is nearer than this to the broader one follows it, so that noise adds no override.
constexpr double kLeastStep = 1.3;
// Less would round a cost of 1 to nothing.
constexpr int kLeastBroadPercentage = 50;

std::array<Operation, 4> terms_of(const Operation& operation) {
  // What is done with a mask's lanes costs the same however many it has.
  const std::string type = operation.is_on_mask() ? "mask" : operation.type;
  return {
      {{}, {operation.knob}, {operation.knob, operation.op}, {operation.knob, operation.op, type}}};
}

bool is_fitted(const Price& price) { return price.operation.is_vector() && price.cost > 0; }

int nearest_percentage(double factor) {
  return *std::ranges::min_element(kPercentages, {}, [factor](int percentage) {
    return std::abs(std::log(percentage / (100 * factor)));
  });
}

/// As the plugin rounds it.
long scaled(double cost, int percentage) { return ((std::lround(cost) * percentage) + 50) / 100; }

OverrideKey cost_key(const std::string& transform, const Operation& operation) {
  return {.layer = Layer::kModel,
          .knob = operation.knob,
          .match = {transform, operation.op, operation.type.empty() ? "vector" : operation.type}};
}

/// Gauss-Newton steps on the logarithm of each sample's cost. Unknown 0 is the remainder's share.
class Solver {
 public:
  explicit Solver(const std::vector<CostSample>& samples) : samples_(samples) {
    for (const CostSample& sample : samples) {
      for (const Price& price : sample.prices) {
        if (!is_fitted(price)) continue;
        for (const Operation& term : terms_of(price.operation)) {
          columns_.try_emplace(term, static_cast<int>(columns_.size()) + 1);
        }
      }
    }
    unknowns_.setZero(static_cast<Eigen::Index>(columns_.size()) + 1);
  }

  std::map<Operation, double> solve() {
    for (int iteration = 0; iteration < kIterations; ++iteration) step();
    std::map<Operation, double> terms;
    for (const auto& [term, column] : columns_) terms[term] = unknowns_[column];
    return terms;
  }

 private:
  using Matrix = Eigen::SparseMatrix<double>;

  /// The predicted cost, and its derivative by each unknown.
  double predict(const CostSample& sample, std::map<int, double>& slopes) const {
    double sum = slopes[0] = sample.scalar_cost * kUsualRemainder * std::exp(unknowns_[0]);
    for (const Price& price : sample.prices) {
      double cost = price.cost;
      if (is_fitted(price)) {
        const auto terms = terms_of(price.operation);
        for (const Operation& term : terms) cost *= std::exp(unknowns_[columns_.at(term)]);
        for (const Operation& term : terms) slopes[columns_.at(term)] += cost;
      }
      sum += cost;
    }
    return sum;
  }

  void step() {
    const auto rows = static_cast<int>(samples_.size());
    std::vector<Eigen::Triplet<double>> entries;
    Eigen::VectorXd errors = Eigen::VectorXd::Zero(rows + unknowns_.size());
    for (int row = 0; row < rows; ++row) {
      std::map<int, double> slopes;
      const double predicted = predict(samples_[row], slopes);
      if (predicted <= 0 || samples_[row].measured <= 0) continue;
      const double error = std::log(samples_[row].measured / predicted);
      const double weight = std::sqrt(kUsualError / std::max(std::abs(error), kUsualError));
      errors[row] = weight * error;
      for (const auto& [column, slope] : slopes) {
        entries.emplace_back(row, column, weight * slope / predicted);
      }
    }
    for (int column = 0; column < unknowns_.size(); ++column) {
      entries.emplace_back(rows + column, column, std::sqrt(kHold));
      errors[rows + column] = -std::sqrt(kHold) * unknowns_[column];
    }
    Matrix slopes(errors.size(), unknowns_.size());
    slopes.setFromTriplets(entries.begin(), entries.end());
    const Eigen::SimplicialLDLT<Matrix> normal(slopes.transpose() * slopes);
    const Eigen::VectorXd change = normal.solve(slopes.transpose() * errors);
    unknowns_ += change * (kLongestStep / std::max(change.cwiseAbs().maxCoeff(), kLongestStep));
  }

  const std::vector<CostSample>& samples_;
  std::map<Operation, int> columns_;
  Eigen::VectorXd unknowns_;
};

}  // namespace

CostFit::CostFit(const std::vector<CostSample>& samples) : terms_(Solver(samples).solve()) {
  for (const CostSample& sample : samples) {
    for (const Price& price : sample.prices) {
      if (sample.scalar_cost == 0 || !is_fitted(price)) continue;
      Use& use = uses_[price.operation];
      use.llvm_cost += ((price.cost / price.count) - use.llvm_cost) / ++use.samples;
    }
  }
}

double CostFit::factor(const Operation& operation) const {
  double sum = 0;
  for (const Operation& term : terms_of(operation)) {
    if (const auto known = terms_.find(term); known != terms_.end()) sum += known->second;
    if (term == operation) break;
  }
  return std::exp(sum);
}

Plan CostFit::overrides(const std::string& transform, double strength,
                        const Operation& within) const {
  Plan plan;
  for (const auto& [operation, use] : uses_) {
    const auto terms = terms_of(operation);
    int inherited = 100;
    const auto* first = within.knob == KnobId() ? &terms[1] : std::ranges::find(terms, within);
    for (const Operation& term : std::span(first, terms.end())) {
      const bool is_broad = term != terms.back();
      int percentage = nearest_percentage(std::pow(factor(term), strength));
      const double step = std::pow(factor(term), strength) * 100 / inherited;
      if (std::max(step, 1 / step) < kLeastStep) continue;
      if (is_broad || scaled(use.llvm_cost, percentage) == 0) {
        percentage = std::max(percentage, kLeastBroadPercentage);
      }
      const bool differs =
          is_broad ? percentage != inherited
                   : scaled(use.llvm_cost, percentage) != scaled(use.llvm_cost, inherited);
      if (differs) plan[cost_key(transform, term)] = percentage;
      inherited = percentage;
    }
  }
  return plan;
}

int percentage_in(const Plan& plan, const std::string& transform, const Operation& operation) {
  int percentage = 100;
  for (const Operation& term : terms_of(operation)) {
    const auto found = plan.find(cost_key(transform, term));
    if (found != plan.end() && operation.is_vector()) percentage = found->second;
  }
  return percentage;
}

}  // namespace truecost
