// Steers one run of one of LLVM's passes over one function, and notes what could be steered.
//
// Watching must not change the code. So whatever a steering needs to know, it computes for itself
// rather than through the analysis manager, whose caches the passes can see.
#pragma once

#include "models/plan/scalar_knobs.h"
#include "passes/analysis/loop_weights.h"
#include "passes/analysis/loops.h"
#include "passes/compat/llvm_options.h"
#include "passes/compat/remarks.h"
#include "passes/plan/module_plan.h"
#include "passes/tti/overlay.h"

namespace truecost::passes {

/// The function to steer, and where the pipeline stands.
struct PassContext {
  ModulePlan& plan;
  Function& function;
  const Host& host;
  /// The name under which the pass asks for costs.
  std::string_view transform;
  bool before_inlining_ends = false;
  /// The guard needs to know what is inlined, even where nothing is watched.
  bool checks_inlining = false;
  /// Empty for a hook.
  StringRef pass;
  /// For a pass that is given one loop at a time.
  Loop* loop = nullptr;
};

/// Where a decision is made: a whole function, or a site in it.
struct CodeArea {
  std::string site;
  Hazards hazards;
  /// Its share of the function's time, by static estimate.
  double weight = 1;
  /// A site's, where its function needs them.
  std::optional<Features> features;
};

/// What a steering knows of an Option.
struct OptionDraft {
  KnobId knob;
  std::optional<int> current;
  /// From 0 to 1: how well what was seen here suits the knob. It scales the area's weight.
  double relevance = 1;
  std::vector<int> flipping_values;
  CostMatch match;
  /// It is of no use to a caller that inlines the function.
  bool for_own_copy = false;
};

/// Is made just before its pass runs, and sets the options of the knobs that name that pass. A hook
/// is one with no pass, and is finished at once.
class Steering : public RemarkListener, public TtiAdjuster {
 public:
  explicit Steering(const PassContext& context);
  /// A steering that is often idle hides this with its own.
  static bool is_needed(const PassContext& /*context*/) { return true; }

  /// The pass is over, or was skipped.
  virtual void finish() {}
  /// Whether a hook has rewritten the function, so that no analysis of it holds.
  virtual bool rewrote_code() const { return false; }
  bool wants_remarks() override { return state_.observed; }
  /// Whether the plan's on-or-off `knob` switches the pass off.
  bool switches_off(KnobId knob);
  /// Whether a knob that names the pass skips it.
  bool skips(StringRef pass);

 protected:
  /// The function as a whole.
  const CodeArea& whole() const { return whole_; }
  /// For summing the weights of some of its parts.
  CodeArea weightless() const { return {.hazards = whole_.hazards, .weight = 0}; }
  /// Valid until the pass starts.
  const LoopWeights& weights();
  /// Sites of one shape are numbered in the order of the calls.
  std::string name_site(StringRef kind, Hash shape);
  CodeArea area_of(const Loop& loop, StringRef kind = "loop");
  const llvm::TargetTransformInfo& cost_tables() const;
  /// Gives the area its features, and logs them.
  void describe(CodeArea& area, const Features& features);
  void note_start(const std::string& site, const llvm::DebugLoc& place);
  /// `anchor` is the site's own location. Code from calls inlined there counts as the call's line.
  void note_lines(const std::string& site, const Instruction& instruction,
                  const llvm::DebugLoc& anchor);

  std::optional<int> value(KnobId knob, const CodeArea& area) const;
  /// Sets the LLVM option that the knob stands for, until this steering ends.
  void apply_option(KnobId knob, const CodeArea& area);

  void offer(const CodeArea& area, OptionDraft draft);
  void offer_option(KnobId knob, const CodeArea& area, double relevance,
                    std::vector<int> flipping_values = {});
  /// For a knob whose last trial value is LLVM's own.
  void offer_beside_llvms(KnobId knob, const CodeArea& area, double relevance = 1);
  void decide(Decision decision);

  ModulePlan& plan_;
  Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  FunctionState& state_;
  std::string_view transform_;
  ScopedOptions options_;

 private:
  std::optional<LoopWeights> weights_;
  bool before_inlining_ends_;
  CodeArea whole_;
  ShapeCounts shapes_met_;
};

/// For a pass whose decisions follow from TTI's costs.
class CostSteering : public Steering {
 public:
  using Steering::Steering;
  /// Applies the plan's percentage, and remembers the query.
  llvm::InstructionCost cost(const CostQuery& query, llvm::InstructionCost cost) override;

 protected:
  /// Offers all vector costs of a class, if the pass asked for any.
  void offer_cost(KnobId knob, const CodeArea& area, double relevance,
                  std::vector<int> flipping_values);

  /// The vector costs that were asked for: by knob, then by operation and type, the highest.
  std::map<KnobId, std::map<std::pair<std::string, std::string>, std::int64_t>> asked_;

 private:
  int percentage_for(const CostQuery& query);

  /// By a query's knob, operation and type. The names are static, so their addresses will do.
  llvm::DenseMap<std::tuple<const char*, const char*, const Type*>, int> percentages_;
};

/// Those of the catalogue that name this pass of the optimizer.
ArrayRef<KnobId> knobs_of_pass(StringRef pass);

/// The plan's value for a knob in an area, unless the user's flags or the area's hazards rule
/// it out.
std::optional<int> planned_value(FunctionState& function, KnobId knob, const CodeArea& area);
/// Empty where the user's flags have made the decision.
std::optional<Option> make_option(const FunctionState& function, const CodeArea& area,
                                  OptionDraft draft);

}  // namespace truecost::passes
