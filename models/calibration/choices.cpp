#include "models/calibration/choices.h"

#include "models/calibration/cost_fit.h"

namespace truecost {

double foreseen_worth(const std::vector<Choice>& choices, const std::string& transform,
                      const Plan& plan) {
  std::map<Operation, int> percentages;
  const auto cost_of = [&](const Prices& prices) {
    double sum = 0;
    for (const Price& price : prices) {
      const auto [known, is_new] = percentages.try_emplace(price.operation);
      if (is_new) known->second = percentage_in(plan, transform, price.operation);
      sum += price.cost * known->second / 100;
    }
    return sum;
  };
  double worth = 0;
  for (const Choice& choice : choices) {
    double least = cost_of(choice.chosen);
    double gain = 0;
    for (const KernelForm& form : choice.others) {
      // It was no dearer before, so something else than its cost rules it out.
      if (total_cost(form.prices) <= total_cost(choice.chosen)) continue;
      const double cost = cost_of(form.prices);
      if (cost < least) gain = form.gain;
      least = std::min(least, cost);
    }
    worth += worth_of_gain(gain);
  }
  return worth;
}

}  // namespace truecost
