// Steers one run of one of LLVM's passes over one function, and notes what could be steered.
//
// Watching must not change the code. So whatever a steering needs to know, it computes for itself
// rather than through the analysis manager, whose caches the passes can see.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Dominators.h>

#include <memory>

#include "passes/cost_query.h"
#include "passes/llvm_options.h"
#include "passes/unit.h"

namespace truecost::passes {

using Remark = llvm::DiagnosticInfoOptimizationBase;

/// The value of a remark's argument; empty where it has none of that name.
llvm::StringRef remark_text(const Remark& remark, llvm::StringRef key);
std::optional<int> remark_number(const Remark& remark, llvm::StringRef key);
/// The block that a remark is about, if it is about one. It may have been deleted.
const llvm::BasicBlock* remark_block(const Remark& remark);

bool has_vector_code(const llvm::Loop& loop);

/// Whether the loop has metadata whose name starts with `prefix`.
bool has_loop_hint(const llvm::Loop& loop, llvm::StringRef prefix);
void add_loop_hint(llvm::Loop& loop, llvm::StringRef name, llvm::Constant* value);
void remove_loop_hint(llvm::Loop& loop, llvm::StringRef name);

struct Target {
  Unit& unit;
  llvm::Function& function;
  llvm::FunctionAnalysisManager& analyses;
  bool before_inlining_ends = false;
};

/// Where a decision is made: a whole function, or a site in it.
struct Place {
  std::string site;
  Hazards hazards;
  /// Its share of the function's time, by static estimate.
  double weight = 1;
};

struct Offer {
  std::string_view knob;
  std::optional<int> current;
  /// From 0 to 1: how well what was seen here suits the knob. It scales the place's weight.
  double relevance = 1;
  std::vector<int> flipping_values;
  CostMatch match;
};

/// A function's loops, and how its time is spread. Stale once a pass changes the function.
class Survey {
 public:
  /// Without `weigh`, every share is 0.
  Survey(llvm::Function& function, bool weigh);

  const llvm::LoopInfo& loops() const { return loops_; }
  double share(const llvm::BasicBlock& block) const { return shares_.lookup(&block); }
  double share(const llvm::Loop& loop) const;
  /// The share of the innermost loop around the block, or else of the block.
  double share_around(const llvm::BasicBlock& block) const;

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::BasicBlock*, double> shares_;
};

class Steering {
 public:
  /// `transform` is the name under which the pass asks for costs.
  Steering(const Target& target, std::string_view transform);
  virtual ~Steering() = default;

  /// The pass is over, or was skipped.
  virtual void finish() {}
  virtual void on_remark(const Remark& /*remark*/) {}
  virtual bool wants_remarks() const { return state_.observed; }
  /// Whether the remark is there only because of the plan, so that the user must not see it.
  virtual bool caused(const Remark& /*remark*/) const { return false; }

  // What the TTI overlay asks while the pass runs.

  virtual llvm::InstructionCost cost(const CostQuery& /*query*/, llvm::InstructionCost cost) {
    return cost;
  }
  /// The value in force for a knob that stands for one number in TTI.
  virtual int setting(std::string_view /*knob*/, int llvm_value) { return llvm_value; }
  virtual void adjust(llvm::Loop& /*loop*/, llvm::ScalarEvolution& /*evolution*/,
                      llvm::TargetTransformInfo::UnrollingPreferences& /*preferences*/) {}
  virtual void adjust(llvm::TargetTransformInfo::PeelingPreferences& /*preferences*/) {}
  virtual void consider_call(const llvm::Function& /*caller*/, const llvm::Function& /*callee*/) {}
  virtual int extra_inline_threshold(const llvm::CallBase& /*call*/) { return 0; }

 protected:
  /// The function as a whole.
  const Place& whole() const { return whole_; }
  /// Valid until the pass starts.
  const Survey& survey();
  /// Sites of one shape are numbered in the order of the calls.
  std::string name_site(llvm::StringRef kind, Hash shape);
  Place place_of(const llvm::Loop& loop, llvm::StringRef kind = "loop");
  Hazards hazards_of(const llvm::Loop& loop) const;
  /// `anchor` is the site's own location. Code from calls inlined there counts as the call's line.
  void note_lines(const std::string& site, const llvm::Instruction& instruction,
                  const llvm::DebugLoc& anchor);

  std::optional<int> value(std::string_view knob, const Place& place) const;
  /// Sets the LLVM option that the knob stands for, until this steering ends.
  void apply_option(std::string_view knob);
  /// Applies the plan's percentage, and remembers the query.
  llvm::InstructionCost scaled(const CostQuery& query, llvm::InstructionCost cost);
  /// The vector costs that were asked for: by knob, then by operation and type, the highest.
  using Asked = std::map<std::pair<std::string, std::string>, std::int64_t>;
  const Asked& asked(std::string_view knob) { return asked_[knob]; }

  void offer(const Place& place, Offer offer);
  void offer_option(std::string_view knob, const Place& place, double relevance,
                    std::vector<int> flipping_values = {});
  /// Offers all vector costs of a class, if the pass asked for any.
  void offer_cost(std::string_view knob, const Place& place, double relevance,
                  std::vector<int> flipping_values);
  void decide(Decision decision);

  Target target_;
  FunctionState& state_;
  std::string_view transform_;
  ScopedOptions options_;

 private:
  int percentage_for(const CostQuery& query);

  std::optional<Survey> survey_;
  Place whole_;
  std::map<Hash, int> shapes_met_;
  std::map<std::string_view, Asked> asked_;
  /// By a query's knob, operation and type. The names are static, so their addresses will do.
  llvm::DenseMap<std::tuple<const char*, const char*, const llvm::Type*>, int> percentages_;
};

/// The plan's value for a knob at a place, unless the user's flags or the place's hazards rule
/// it out.
std::optional<int> planned_value(FunctionState& function, std::string_view knob,
                                 const Place& place);
/// Empty where the user's flags have made the decision.
std::optional<Option> make_option(const FunctionState& function, const Place& place, Offer offer);

// One for each pass that is steered.
std::unique_ptr<Steering> steer_loop_vectorizer(const Target& target);
std::unique_ptr<Steering> steer_slp(const Target& target);
std::unique_ptr<Steering> steer_vector_combine(const Target& target);
std::unique_ptr<Steering> steer_matrix(const Target& target);
std::unique_ptr<Steering> steer_full_unroll(const Target& target);
std::unique_ptr<Steering> steer_late_unroll(const Target& target);
/// With `checked`, it notes what is inlined even where nothing is watched.
std::unique_ptr<Steering> steer_inliner(const Target& target, bool checked);
std::unique_ptr<Steering> steer_speculation(const Target& target);
std::unique_ptr<Steering> steer_distribution(const Target& target);

/// Whether the plan's on-or-off `knob` switches its pass off for this function.
bool switched_off(const Target& target, std::string_view knob);

// Decisions that no single pass makes.
void choose_register_width(const Target& target);
void offer_register_width(const Target& target);
void choose_select_forms(const Target& target);
void offer_inlining(const Target& target);
void offer_leaving_model(const Target& target);
void choose_layout(const Target& target);
/// Puts padding before the module's code.
void shift_code(llvm::Module& module);

/// Runs a pipeline, given as text, on the target's function; false where LLVM lacks a pass in it.
using PipelineRunner = llvm::function_ref<bool(llvm::StringRef pipeline)>;
/// Runs the loop-nest passes, which LLVM's own pipeline leaves out. Returns whether any ran.
bool transform_nests(const Target& target, PipelineRunner run);

}  // namespace truecost::passes
