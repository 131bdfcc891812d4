// One module under a plan: which overrides belong to which function, and what was seen there.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/PassManager.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "passes/identity.h"
#include "passes/isa.h"
#include "passes/plan_file.h"
#include "passes/prices.h"
#include "passes/safety/freedom.h"
#include "passes/safety/hazards.h"

namespace truecost::passes {

/// Which of a module's optimizations this is.
enum class Stage : std::uint8_t {
  kOnly,
  /// Every pass that is steered runs again in the link, so steering waits until then.
  kBeforeThinLink,
  /// The vectorizers do most of their work here, so a function's late knobs act both times.
  kBeforeFullLink,
  kThinLink,
  kFullLink,
};

constexpr bool is_link(Stage stage) { return stage >= Stage::kThinLink; }
constexpr bool is_before_link(Stage stage) { return stage != Stage::kOnly && !is_link(stage); }

/// The messages of compile_log.proto.
struct Option {
  Override lever;
  std::optional<int> current;
  double weight = 1;
  double relevance = 1;
  std::vector<int> flipping_values;
  bool withheld = false;
  /// The decision is carried into the callers that inline the function.
  bool before_inlining = false;
};

struct Decision {
  std::string transform;
  std::string site;
  bool fired = false;
  std::string summary;
  std::optional<double> predicted_cost;
  int width = 0;
  Prices prices;
};

struct InlineVerdict {
  bool inlined = false;
  int cost = 0;
  int threshold = 0;
};

using SourceLines = std::set<std::pair<std::string, unsigned>>;

/// Kept by name, because passes replace a function to change its signature.
struct FunctionState {
  std::string name;
  /// Empty where other files may hold a copy.
  std::string unit;
  std::string fingerprint;
  /// Empty where no model applies, whatever its instruction set.
  std::string isa;
  /// The plan has a model for it, which `overrides` holds unless it is switched off.
  bool has_model = false;
  /// In order of precedence.
  std::vector<const Override*> overrides;
  /// Before link-time optimization: those for the link.
  std::vector<const Override*> carried;
  bool watched = false;
  /// Watched, or may be inlined into a function that is.
  bool observed = false;

  /// As the front end wrote it.
  Hash own_hash = 0;
  Freedom freedom;
  /// What could be inlined here, and the reverse.
  std::vector<FunctionState*> callees;
  std::vector<FunctionState*> callers;

  /// For the knobs that act before inlining ends, and for the others. The guard sets them.
  Hazards early{.unproven = true};
  std::optional<Hazards> late;
  /// As in Certificate.
  bool frozen = false;
  bool held = false;
  bool pinned = false;
  /// The first pass after inlining has reached it.
  bool settled = false;
  /// An early knob here or elsewhere may change it.
  bool near_plan = false;
  /// The overrides that acted somewhere, and those that hazards kept from acting somewhere.
  std::set<const Override*> applied;
  std::set<const Override*> refused;

  std::vector<Option> options;
  std::vector<Decision> decisions;
  std::map<std::string, SourceLines> sites;
  /// How many sites of each shape full unrolling has met, since it takes one loop at a time.
  std::map<Hash, int> shapes_met;
  /// The target has a choice of vector width, and the user has not made it.
  bool register_width_open = false;
  std::set<std::string> inlined;
  /// By callee, the last one.
  std::map<std::string, InlineVerdict> inline_verdicts;

  bool is_steered() const { return observed || !overrides.empty(); }
  bool sets(std::string_view knob) const;
  /// False only where a model alone steers it, and leaves that transform alone.
  bool may_steer(std::string_view transform) const;
  /// Whether the hazards allow it, which is noted.
  bool may_apply(const Override& entry, const Hazards& hazards);
};

using Functions = llvm::SetVector<FunctionState*>;

/// With all that they could be inlined into.
Functions callers_of(Functions functions);
/// With all the code that may end up beside theirs.
Functions neighbours_of(Functions functions);

class Unit {
 public:
  /// Call before any pass has changed `module`. `fuses_freely` is as for Arithmetic.
  Unit(const PlanFile& plan, llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
       bool logging, Stage stage, bool fuses_freely);

  FunctionState& state_of(const llvm::Function& function);
  /// The function of that name, or the one that a pass named it after, as in "f.specialized.1".
  FunctionState* origin_of(llvm::StringRef name);
  Functions functions_that(llvm::function_ref<bool(const FunctionState&)> condition);
  /// The function comes first.
  Functions with_inlined(FunctionState& function);

  /// The source file as the compiler was given it.
  const std::string& source() const { return source_; }
  /// Whether the plan may change or watches any of its functions.
  bool is_active() const { return active_; }
  Stage stage() const { return stage_; }
  bool is_watching() const { return watching_; }
  /// Empty until an override of a file or function matches.
  std::string stamp() const;
  /// Empty until a model is applied.
  std::string model_stamp() const;

  /// Names the code that the front end wrote. Only for a unit that is logged.
  std::string source_digest() const;

  /// Only for an active unit.
  Arithmetic& arithmetic() { return *arithmetic_; }
  /// Of all its functions, as the front end wrote them.
  const Freedom& freedom() const { return freedom_; }

  /// Knobs for flang's front end and for the code generator. The wrapper applies them, and the
  /// plugin vouches for them.
  std::vector<Option> file_options() const;
  /// Fails where one of those was used on a file whose results it could change.
  llvm::Error check_file_options();

  /// Of the functions here that the plan names, each override, and whether it was made for other
  /// code than the function now has.
  const std::vector<std::pair<const Override*, bool>>& staleness() const { return staleness_; }
  /// Of the overrides for files and functions, each one that met a hazard or none, and whether it
  /// acted nowhere for that reason.
  std::map<const Override*, bool> refusals() const;

  /// At the end of a compile for link-time optimization.
  void hand_over(llvm::Module& module);
  /// Whether steering may change one of LLVM's own options for a while.
  bool may_set_options() const;

 private:
  void take_over(const llvm::Function& function, FunctionState& state);
  void find_overrides(FunctionState& function);
  FunctionState& add(const llvm::Function& function);
  void link_callees(const llvm::Function& function);
  /// Whether a knob of the wrapper's can do anything to this file.
  bool has_option_for(const Knob& knob) const;
  Hazards file_hazards(const Knob& knob) const;
  void match_overrides(FunctionState& function);

  const PlanFile& plan_;
  std::string source_;
  std::string unit_;
  bool fortran_;
  bool x86_;
  bool watching_;
  Stage stage_;
  bool active_ = false;
  /// By the address of their text.
  std::map<const char*, PlanFile> carried_plans_;
  std::vector<std::pair<const Override*, bool>> staleness_;
  llvm::StringMap<FunctionState> functions_;
  llvm::StringMap<std::vector<const Override*>> overrides_by_function_;
  std::vector<const Override*> file_overrides_;
  llvm::StringMap<std::vector<const Override*>> model_by_isa_;
  std::set<const Override*> matched_;
  std::set<std::string> modelled_isas_;
  IsaNames isa_names_;
  /// Hashing all code takes time, and only logs and functions' own overrides need it.
  bool identifies_code_ = false;
  std::optional<Arithmetic> arithmetic_;
  Freedom freedom_;
  const Override* refused_file_option_ = nullptr;
  bool has_loop_nest_ = false;
};

}  // namespace truecost::passes
