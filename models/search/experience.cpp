#include "models/search/experience.h"

#include <algorithm>

namespace truecost {

void Experience::add_tally(KnobId knob, int tries, int wins) {
  for (Tally* tally : {&by_knob_[knob], &overall_}) {
    tally->tries += tries;
    tally->wins += wins;
  }
}

void Experience::add_earlier(const Attempt& attempt) {
  earlier_[{attempt.code, attempt.setting}] = attempt.outcome;
}

void Experience::add(const Attempt& attempt) {
  add_tally(attempt.knob, 1, attempt.outcome == Outcome::kFaster ? 1 : 0);
  new_attempts_.push_back(attempt);
}

double Experience::edge(KnobId knob) const {
  const auto found = by_knob_.find(knob);
  if (found == by_knob_.end()) return 1;
  const double expected_wins = found->second.tries * overall_.wins / overall_.tries;
  // Bounded, because the next program may be of another kind than all before it.
  return std::clamp((found->second.wins + 2) / (expected_wins + 2), 0.4, 2.5);
}

bool Experience::rules_out(const std::string& code, const std::string& setting) const {
  const auto found = earlier_.find({code, setting});
  return found != earlier_.end() && found->second <= Outcome::kSlower;
}

}  // namespace truecost
