#include "models/calibration/prior.h"

#include <array>
#include <cmath>
#include <sstream>

#include "support/error.h"

namespace truecost {

std::vector<MeasuredDecision> parse_prior(const std::string& csv) {
  std::istringstream rows(csv);
  std::string row;
  std::getline(rows, row);
  std::vector<MeasuredDecision> all;
  while (std::getline(rows, row)) {
    std::istringstream cells(row);
    std::array<std::string, 4> words;
    for (std::string& word : words) std::getline(cells, word, ',');
    MeasuredDecision& decision = all.emplace_back(MeasuredDecision{
        words[0], {knob_named(words[1]), {.transform = words[2], .type = words[3]}}});
    char comma = 0;
    std::string features;
    cells >> decision.setting.value >> comma >> decision.gain >> comma >> decision.error >> comma >>
        decision.share >> comma;
    if (!std::getline(cells, features)) throw Error("the prior has a bad row: {}", row);
    decision.features = parse_features(features);
  }
  return all;
}

std::vector<MeasuredDecision> from_elsewhere(std::vector<MeasuredDecision> decisions) {
  constexpr double kBetweenCpus = 0.05;
  for (MeasuredDecision& decision : decisions)
    decision.error = std::hypot(decision.error, kBetweenCpus * decision.share);
  return decisions;
}

}  // namespace truecost
