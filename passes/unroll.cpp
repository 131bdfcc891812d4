// Steers the two unrollers through TTI: the one that runs before the vectorizer and only unrolls
// fully or peels, and the one that runs after it.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FormatVariadic.h>

#include "passes/steering.h"

namespace truecost::passes {
namespace {

using Preferences = llvm::TargetTransformInfo::UnrollingPreferences;

// Travels with a loop into the callers that inline it, where full unrolling is tried again.
constexpr llvm::StringLiteral kKeepHint = "truecost.unroll.keep";
// In instructions. A plan cannot unroll beyond these, since compile time grows faster than size.
constexpr unsigned kLargestFullUnroll = 4000;
constexpr unsigned kLargestPartialUnroll = 2000;

unsigned size_of(const llvm::Loop& loop) {
  unsigned size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool user_hinted(const llvm::Loop& loop) {
  for (const char* hint : {"disable", "enable", "full", "count"}) {
    if (has_loop_hint(loop, std::string("llvm.loop.unroll.") + hint)) return true;
  }
  return has_loop_hint(loop, "llvm.loop.disable_nonforced");
}

/// What the unroller did with a loop, from its remarks.
struct Outcome {
  bool full = false;
  int count = 1;
  int peeled = 0;

  void read(const Remark& remark) {
    if (!remark.isPassed()) return;
    full |= remark.getRemarkName() == "FullyUnrolled";
    count = remark_number(remark, "UnrollCount").value_or(count);
    peeled = remark_number(remark, "PeelCount").value_or(peeled);
  }

  Decision decision(const std::string& site) const {
    std::string summary = "not unrolled";
    if (peeled > 0) summary = llvm::formatv("peeled {0}", peeled);
    if (full || count > 1) summary = llvm::formatv("unrolled {0} {1}", full ? "all" : "by", count);
    return {.site = site, .fired = full || count > 1 || peeled > 0, .summary = std::move(summary)};
  }
};

/// This pass is given one loop at a time.
class FullUnroll final : public Steering {
 public:
  explicit FullUnroll(const Target& target) : Steering(target, "unroll") {
    apply_option("unroll.peel-limit");
  }

  void adjust(llvm::Loop& loop, llvm::ScalarEvolution& evolution,
              Preferences& preferences) override {
    if (user_hinted(loop)) return;
    if (has_loop_hint(loop, kKeepHint)) {
      preferences.Threshold = preferences.PartialThreshold = 0;
      return;
    }
    if (const std::optional<int> threshold = value("unroll.threshold", whole())) {
      preferences.Threshold = *threshold;
    }
    threshold_ = static_cast<int>(preferences.Threshold);
    trips_ = evolution.getSmallConstantTripCount(&loop);
    if (trips_ == 0 && loop.getLoopLatch() != nullptr && loop.isLoopExiting(loop.getLoopLatch())) {
      trips_ = evolution.getSmallConstantTripCount(&loop, loop.getLoopLatch());
    }
    fits_ = trips_ > 1 && trips_ <= kLargestFullUnroll / size_of(loop);
    if (!fits_) return;
    place_ = place_of(loop, "fixed");
    const std::optional<int> wanted = value("unroll.full", place_);
    if (wanted == 1) preferences.Threshold = kLargestFullUnroll;
    if (wanted == 0) {
      preferences.Threshold = preferences.PartialThreshold = 0;
      add_loop_hint(loop, kKeepHint, llvm::ConstantInt::getTrue(target_.function.getContext()));
    }
  }

  void on_remark(const Remark& remark) override { outcome_.read(remark); }

  void finish() override {
    if (outcome_.peeled > 0) {
      decide(outcome_.decision(place_.site));
      offer_option("unroll.peel-limit", whole(), 1, {0});
    }
    if (!fits_) return;
    if (outcome_.peeled == 0) decide(outcome_.decision(place_.site));
    // A loop that is kept can be vectorized, if it is long enough to fill a vector.
    double relevance = trips_ >= 8 ? 1 : 0.5;
    if (!outcome_.full) relevance = trips_ <= 32 ? 0.6 : 0.15;
    offer(place_, {.knob = "unroll.full", .current = outcome_.full, .relevance = relevance});
    offer({.hazards = place_.hazards, .weight = place_.weight},
          {.knob = "unroll.threshold",
           .current = threshold_,
           .flipping_values = {outcome_.full ? 50 : 1200}});
  }

 private:
  Place place_;
  Outcome outcome_;
  unsigned trips_ = 0;
  bool fits_ = false;
  int threshold_ = 0;
};

class LateUnroll final : public Steering {
 public:
  explicit LateUnroll(const Target& target) : Steering(target, "unroll") {
    for (const llvm::Loop* loop : survey().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || user_hinted(*loop)) continue;
      // The vectorizer has interleaved its loops as far as pays, and their remainders are short.
      const bool vectorized = has_loop_hint(*loop, "llvm.loop.isvectorized") ||
                              has_loop_hint(*loop, "llvm.loop.unroll.runtime.disable");
      loops_[loop->getHeader()] = {
          .place = place_of(*loop, "rolled"), .size = size_of(*loop), .vectorized = vectorized};
    }
    apply_option("unroll.peel-limit");
  }

  void adjust(llvm::Loop& loop, llvm::ScalarEvolution& /*evolution*/,
              Preferences& preferences) override {
    current_ = nullptr;
    if (user_hinted(loop)) return;
    const auto known = loops_.find(loop.getHeader());
    if (known != loops_.end()) current_ = &known->second;
    apply_thresholds(current_ == nullptr ? whole() : current_->place, preferences);
    if (current_ == nullptr) return;
    current_->considered = true;
    const std::optional<int> count = value("unroll.count", current_->place);
    if (!count) return;
    preferences.Threshold =
        *count == 1 ? 0 : std::min(preferences.Threshold, *count * current_->size);
    preferences.Partial = preferences.Runtime = preferences.AllowExpensiveTripCount = *count > 1;
    preferences.PartialThreshold = kLargestPartialUnroll;
    preferences.MaxCount = preferences.DefaultUnrollRuntimeCount = *count;
  }

  void adjust(llvm::TargetTransformInfo::PeelingPreferences& preferences) override {
    if (current_ == nullptr || current_->vectorized) return;
    if (const std::optional<int> count = value("unroll.peel", current_->place)) {
      preferences.PeelCount = *count;
    }
  }

  void on_remark(const Remark& remark) override {
    if (current_ != nullptr) current_->outcome.read(remark);
  }

  void finish() override {
    Place unrolled = whole();
    Place rolled = whole();
    unrolled.weight = rolled.weight = 0;
    for (const auto& [header, loop] : loops_) {
      if (!loop.considered) continue;
      const int count = loop.outcome.count;
      if (loop.vectorized && count == 1) continue;
      decide(loop.outcome.decision(loop.place.site));
      (count > 1 ? unrolled : rolled).weight += loop.place.weight;
      // Unrolling saves a branch, which a long body hardly notices.
      const double relevance = loop.size > kLongBody || loop.vectorized ? 0.3 : 1;
      std::vector<int> counts = {4, 2};
      if (count > 1) counts = {1, count * 2, count / 2};
      offer(loop.place, {.knob = "unroll.count",
                         .current = count,
                         .relevance = relevance,
                         .flipping_values = std::move(counts)});
      if (loop.vectorized) continue;
      offer(loop.place, {.knob = "unroll.peel", .current = loop.outcome.peeled});
    }
    const bool mostly_unrolled = unrolled.weight > rolled.weight;
    offer(mostly_unrolled ? unrolled : rolled, {.knob = "unroll.partial-threshold",
                                                .current = partial_threshold_,
                                                .flipping_values = {mostly_unrolled ? 0 : 300}});
    offer(runtime_ ? unrolled : rolled, {.knob = "unroll.runtime", .current = runtime_});
  }

 private:
  static constexpr unsigned kLongBody = 60;

  struct Rolled {
    Place place;
    unsigned size = 0;
    bool vectorized = false;
    bool considered = false;
    Outcome outcome;
  };

  void apply_thresholds(const Place& place, Preferences& preferences) {
    if (const std::optional<int> threshold = value("unroll.threshold", place)) {
      preferences.Threshold = *threshold;
    }
    if (const std::optional<int> threshold = value("unroll.partial-threshold", place)) {
      preferences.PartialThreshold = *threshold;
      preferences.Partial = *threshold > 0;
    }
    if (const std::optional<int> runtime = value("unroll.runtime", place)) {
      preferences.Runtime = *runtime != 0;
    }
    partial_threshold_ = static_cast<int>(preferences.PartialThreshold);
    runtime_ = preferences.Runtime;
  }

  llvm::MapVector<const llvm::BasicBlock*, Rolled> loops_;
  Rolled* current_ = nullptr;
  int partial_threshold_ = 0;
  bool runtime_ = false;
};

}  // namespace

std::unique_ptr<Steering> steer_full_unroll(const Target& target) {
  return std::make_unique<FullUnroll>(target);
}

std::unique_ptr<Steering> steer_late_unroll(const Target& target) {
  return std::make_unique<LateUnroll>(target);
}

}  // namespace truecost::passes
