// Steers the two unrollers through TTI: the one that runs before the vectorizer and only unrolls
// fully or peels, and the one that runs after it.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Support/FormatVariadic.h>

#include "passes/compat/renamed.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

using Preferences = llvm::TargetTransformInfo::UnrollingPreferences;

// Travels with a loop into the callers that inline it, where full unrolling is tried again.
constexpr StringLiteral kKeepHint = "truecost.unroll.keep";
// In instructions. A plan cannot unroll beyond these, since compile time grows faster than size.
constexpr unsigned kLargestFullUnroll = 4000;
constexpr unsigned kLargestPartialUnroll = 2000;

unsigned size_of(const Loop& loop) { return instructions_in(loop).size(); }

bool user_hinted(const Loop& loop) {
  return has_loop_hint(loop, "llvm.loop.unroll.disable", "llvm.loop.unroll.enable",
                       "llvm.loop.unroll.full", "llvm.loop.unroll.count",
                       "llvm.loop.disable_nonforced");
}

/// What the unroller did with a loop, from its remarks.
struct Unrolling {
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
  explicit FullUnroll(const PassContext& context) : Steering(context) {
    apply_option(knob::kUnrollPeelLimit, whole());
  }

  void adjust(Loop& loop, llvm::ScalarEvolution& evolution, Preferences& preferences) override {
    if (user_hinted(loop)) return;
    if (has_loop_hint(loop, kKeepHint)) {
      preferences.Threshold = preferences.PartialThreshold = 0;
      return;
    }
    if (const std::optional<int> threshold = value(knob::kUnrollThreshold, whole())) {
      preferences.Threshold = *threshold;
    }
    threshold_ = static_cast<int>(preferences.Threshold);
    trips_ = evolution.getSmallConstantTripCount(&loop);
    if (trips_ == 0 && loop.getLoopLatch() != nullptr && loop.isLoopExiting(loop.getLoopLatch())) {
      trips_ = evolution.getSmallConstantTripCount(&loop, loop.getLoopLatch());
    }
    fits_ = trips_ > 1 && trips_ <= kLargestFullUnroll / size_of(loop);
    if (!fits_) return;
    area_ = area_of(loop, "fixed");
    if (std::optional<Features> features = area_.features) {
      (*features)[Feature::kTrips] = static_cast<int>(trips_);
      (*features)[Feature::kUnrolledSize] = static_cast<int>(trips_ * size_of(loop));
      describe(area_, *features);
      // Unrolled, it would find a table's entries at compile time, or keep an array in registers.
      simplifies_ = (*features)[Feature::kTableAccesses] > 0;
    }
    const std::optional<int> wanted = value(knob::kUnrollFull, area_);
    if (wanted == 1) preferences.Threshold = kLargestFullUnroll;
    if (wanted == 0) {
      preferences.Threshold = preferences.PartialThreshold = 0;
      add_loop_hint(loop, kKeepHint, 1, /*bits=*/1);
    }
  }

  void on_remark(const Remark& remark) override { outcome_.read(remark); }

  void finish() override {
    if (outcome_.peeled > 0) {
      decide(outcome_.decision(area_.site));
      offer_option(knob::kUnrollPeelLimit, whole(), 1, {0});
    }
    if (!fits_) return;
    if (outcome_.peeled == 0) decide(outcome_.decision(area_.site));
    // A loop that is kept can be vectorized, if it is long enough to fill a vector.
    double relevance = trips_ >= 8 ? 1 : 0.5;
    if (!outcome_.full) relevance = (trips_ <= 32 ? 0.6 : 0.15) + (simplifies_ ? 0.4 : 0);
    offer(area_, {.knob = knob::kUnrollFull, .current = outcome_.full, .relevance = relevance});
    offer({.hazards = area_.hazards, .weight = area_.weight},
          {.knob = knob::kUnrollThreshold,
           .current = threshold_,
           .flipping_values = {outcome_.full ? 50 : 1200}});
  }

 private:
  CodeArea area_;
  Unrolling outcome_;
  unsigned trips_ = 0;
  bool fits_ = false;
  bool simplifies_ = false;
  int threshold_ = 0;
};

class LateUnroll final : public Steering {
 public:
  explicit LateUnroll(const PassContext& context) : Steering(context) {
    for (const Loop* loop : weights().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || user_hinted(*loop)) continue;
      // The vectorizer has interleaved its loops as far as pays, and their remainders are short.
      const bool vectorized =
          has_loop_hint(*loop, "llvm.loop.isvectorized", "llvm.loop.unroll.runtime.disable");
      loops_[loop->getHeader()] = {
          .area = area_of(*loop, "rolled"), .size = size_of(*loop), .vectorized = vectorized};
    }
    apply_option(knob::kUnrollPeelLimit, whole());
  }

  void adjust(Loop& loop, llvm::ScalarEvolution& evolution, Preferences& preferences) override {
    current_ = nullptr;
    if (user_hinted(loop)) return;
    const auto known = loops_.find(loop.getHeader());
    if (known != loops_.end()) current_ = &known->second;
    apply_thresholds(current_ == nullptr ? whole() : current_->area, preferences);
    if (current_ == nullptr) return;
    current_->considered = true;
    if (!current_->vectorized) describe_exits(loop, evolution);
    std::optional<int> count = value(knob::kUnrollCount, current_->area);
    if (current_->exits_early) {
      const int copies = value(knob::kUnrollEarlyExits, current_->area).value_or(1);
      if (copies > 1) {
        unroll_despite_exits(preferences);
        count = copies;
      }
    }
    if (!count) return;
    preferences.Threshold =
        *count == 1 ? 0 : std::min(preferences.Threshold, *count * current_->size);
    preferences.Partial = preferences.Runtime = preferences.AllowExpensiveTripCount = *count > 1;
    preferences.PartialThreshold = kLargestPartialUnroll;
    preferences.MaxCount = preferences.DefaultUnrollRuntimeCount = *count;
  }

  void adjust(llvm::TargetTransformInfo::PeelingPreferences& preferences) override {
    if (current_ == nullptr || current_->vectorized) return;
    if (const std::optional<int> count = value(knob::kUnrollPeel, current_->area)) {
      preferences.PeelCount = *count;
    }
  }

  void on_remark(const Remark& remark) override {
    if (current_ != nullptr) current_->outcome.read(remark);
  }

  void finish() override {
    CodeArea unrolled = weightless();
    CodeArea rolled = weightless();
    for (const auto& [header, loop] : loops_) {
      if (!loop.considered) continue;
      const int count = loop.outcome.count;
      if (loop.vectorized && count == 1) continue;
      decide(loop.outcome.decision(loop.area.site));
      (count > 1 ? unrolled : rolled).weight += loop.area.weight;
      // Unrolling saves a branch, which a long body hardly notices.
      const double relevance = loop.size > kLongBody || loop.vectorized ? 0.3 : 1;
      std::vector<int> counts = {4, 2};
      if (count > 1) counts = {1, count * 2, count / 2};
      offer(loop.area, {.knob = knob::kUnrollCount,
                        .current = count,
                        .relevance = relevance,
                        .flipping_values = std::move(counts)});
      if (loop.vectorized) continue;
      if (loop.exits_early) offer_beside_llvms(knob::kUnrollEarlyExits, loop.area, relevance);
      offer(loop.area, {.knob = knob::kUnrollPeel, .current = loop.outcome.peeled});
    }
    const bool mostly_unrolled = unrolled.weight > rolled.weight;
    offer(mostly_unrolled ? unrolled : rolled, {.knob = knob::kUnrollPartialThreshold,
                                                .current = partial_threshold_,
                                                .flipping_values = {mostly_unrolled ? 0 : 300}});
    offer(runtime_ ? unrolled : rolled, {.knob = knob::kUnrollRuntime, .current = runtime_});
  }

 private:
  static constexpr unsigned kLongBody = 60;

  struct Rolled {
    CodeArea area;
    unsigned size = 0;
    bool vectorized = false;
    bool considered = false;
    /// Its last test counts, and it has others.
    bool exits_early = false;
    Unrolling outcome;
  };

  // The pass asks the same right after this, so the answers that are cached change nothing.
  void describe_exits(const Loop& loop, llvm::ScalarEvolution& evolution) {
    const BasicBlock* latch = loop.getLoopLatch();
    current_->exits_early = loop.getExitingBlock() == nullptr && latch != nullptr &&
                            loop.isLoopExiting(latch) &&
                            !isa<llvm::SCEVCouldNotCompute>(evolution.getExitCount(&loop, latch));
  }

  void apply_thresholds(const CodeArea& area, Preferences& preferences) {
    if (const std::optional<int> threshold = value(knob::kUnrollThreshold, area)) {
      preferences.Threshold = *threshold;
    }
    if (const std::optional<int> threshold = value(knob::kUnrollPartialThreshold, area)) {
      preferences.PartialThreshold = *threshold;
      preferences.Partial = *threshold > 0;
    }
    if (const std::optional<int> runtime = value(knob::kUnrollRuntime, area)) {
      preferences.Runtime = *runtime != 0;
    }
    partial_threshold_ = static_cast<int>(preferences.PartialThreshold);
    runtime_ = preferences.Runtime;
  }

  llvm::MapVector<const BasicBlock*, Rolled> loops_;
  Rolled* current_ = nullptr;
  int partial_threshold_ = 0;
  bool runtime_ = false;
};

}  // namespace

const SteeringMaker kFullUnroll = make_steering<FullUnroll>;
const SteeringMaker kLateUnroll = make_steering<LateUnroll>;

}  // namespace truecost::passes
