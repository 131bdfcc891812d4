#include "models/search/move_queue.h"

#include <algorithm>
#include <utility>

namespace truecost {
namespace {

constexpr double kFavourKeptPerTry = 0.75;
constexpr double kFavourAfterWin = 1.5;
// Where one value of a knob has changed nothing, the next does so four times in five.
constexpr double kPromiseKeptAfterSameCode = 0.25;

KnobId knob_of(const Plan& settings) { return settings.begin()->first.knob; }

std::string describe(const Plan& settings) {
  std::string text;
  for (const auto& [key, value] : settings) {
    text += (text.empty() ? "" : " ") + key.function + ':' + describe_setting(key, value);
  }
  return text;
}

/// Two files may have functions of one name, and a file's own setting names no function.
std::string in_files(std::string code, const Plan& settings) {
  for (const auto& [key, value] : settings) code += '/' + key.unit;
  return code;
}

/// What is left of a move's promise after it was tried from other code.
double second_chance(Outcome outcome) {
  switch (outcome) {
    case Outcome::kFaster:
      return 4;
    case Outcome::kNoGain:
      return 0.2;
    default:
      return 0.1;
  }
}

}  // namespace

Plan with_settings(Plan plan, const Plan& settings) {
  for (const auto& [key, value] : settings) plan.insert_or_assign(key, value);
  return plan;
}

Attempt attempt_of(const Move& move, Outcome outcome, std::optional<MeasuredGain> gain) {
  std::optional<MeasuredDecision> decision = gain ? move.decision : std::nullopt;
  if (decision && gain) {
    decision->gain = gain->mean;
    decision->error = gain->error;
  }
  return {.code = in_files(move.from_code, move.settings),
          .knob = knob_of(move.settings),
          .setting = describe(move.settings),
          .outcome = outcome,
          .gain = gain,
          .decision = std::move(decision)};
}

void MoveQueue::restart(std::string code) {
  code_ = std::move(code);
  waiting_.clear();
}

void MoveQueue::add(Plan settings, double promise, std::optional<MeasuredDecision> decision) {
  if (const auto past = taken_.find(settings); past != taken_.end()) {
    if (past->second.from_code == code_) return;
    promise *= second_chance(past->second.outcome);
  }
  if (experience_->rules_out(in_files(code_, settings), describe(settings))) return;
  waiting_.push_back(
      {.settings = std::move(settings), .promise = promise, .decision = std::move(decision)});
}

void MoveQueue::put_back(const Move& move) {
  const auto past = taken_.extract(move.settings);
  if (past.empty()) return;
  favour_[knob_of(move.settings)] /= kFavourKeptPerTry;
  waiting_.push_back(
      {.settings = move.settings, .promise = past.mapped().promise, .decision = move.decision});
}

double MoveQueue::promise_now(const Entry& entry) const {
  const KnobId knob = knob_of(entry.settings);
  const auto favour = favour_.find(knob);
  return entry.promise * experience_->edge(knob) * (favour == favour_.end() ? 1 : favour->second);
}

std::vector<MoveQueue::Entry>::const_iterator MoveQueue::best() const {
  return std::ranges::max_element(waiting_, {},
                                  [this](const Entry& entry) { return promise_now(entry); });
}

double MoveQueue::best_promise() const { return waiting_.empty() ? 0 : promise_now(*best()); }

std::optional<Move> MoveQueue::take() {
  if (waiting_.empty()) return std::nullopt;
  const Entry entry = *best();
  std::erase_if(waiting_, [&](const Entry& other) { return other.settings == entry.settings; });
  taken_[entry.settings] = {.from_code = code_, .promise = entry.promise};
  favour_.try_emplace(knob_of(entry.settings), 1).first->second *= kFavourKeptPerTry;
  return Move{.region = region_,
              .settings = entry.settings,
              .from_code = code_,
              .decision = entry.decision};
}

void MoveQueue::report(const Move& move, Outcome outcome, std::optional<MeasuredGain> gain) {
  const KnobId knob = knob_of(move.settings);
  taken_[move.settings].outcome = outcome;
  if (outcome == Outcome::kFaster) favour_[knob] = kFavourAfterWin;
  if (outcome == Outcome::kSameCode) {
    for (Entry& entry : waiting_) {
      if (entry.settings.begin()->first == move.settings.begin()->first)
        entry.promise *= kPromiseKeptAfterSameCode;
    }
  }
  experience_->add(attempt_of(move, outcome, gain));
}

}  // namespace truecost
