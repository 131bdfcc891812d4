// One module under a plan: the state of each of its functions.
#pragma once

#include "passes/analysis/isa.h"
#include "passes/compat/host.h"
#include "passes/compat/stages.h"
#include "passes/plan/carried_plan.h"
#include "passes/plan/override_matcher.h"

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

constexpr Stage stage_of(Phase phase) {
  if (phase == Phase::ThinLTOPreLink) return Stage::kBeforeThinLink;
  if (phase == Phase::FullLTOPreLink) return Stage::kBeforeFullLink;
  return phase == Phase::ThinLTOPostLink ? Stage::kThinLink : Stage::kOnly;
}
constexpr bool is_link(Stage stage) { return stage >= Stage::kThinLink; }
constexpr bool is_before_link(Stage stage) { return stage != Stage::kOnly && !is_link(stage); }

class ModulePlan {
 public:
  /// Call before any pass has changed `module`.
  ModulePlan(const PlanFile& plan, Module& module, const Host& host, bool logging, Stage stage);

  /// Finds each function's counts. Call at the point where the code is counted: with link-time
  /// optimization at the end of the compile, and otherwise before any pass.
  void match_counts(Module& module);

  /// For the rest of the pipeline. The same functions are watched, and keep their counts.
  void replace_overrides(const PlanFile& plan, const Module& module);

  FunctionState& state_of(const Function& function);
  /// The function of that name, or the one that a pass named it after, as in "f.specialized.1".
  FunctionState* origin_of(StringRef name);
  Functions functions_that(llvm::function_ref<bool(const FunctionState&)> condition);
  auto functions() {
    return llvm::map_range(functions_, [](auto& each) -> auto& { return each.second; });
  }
  /// The function comes first.
  Functions with_inlined(FunctionState& function);

  /// The source file as the compiler was given it.
  const std::string& source() const { return source_; }
  /// Whether the plan may change or watches any of its functions.
  bool is_active() const { return active_; }
  /// The module's profile is the plan's counts, and none of the user's.
  bool is_counted() const { return counted_; }
  void note_counted() { counted_ = true; }
  Stage stage() const { return stage_; }
  bool is_watching() const { return watching_; }
  const OverrideMatcher& matcher() const { return matcher_; }
  CarriedPlans& carried() { return carried_; }

  /// Names the code that the front end wrote. Only for a module that is logged.
  std::string source_digest() const;
  /// Only for one that is active or logged.
  Arithmetic& arithmetic() { return *arithmetic_; }
  /// Of all its functions, as the front end wrote them.
  const Freedom& freedom() const { return freedom_; }

  /// As in file_knobs.h.
  const std::vector<Option>& file_options() const { return file_options_; }
  const Override* unsafe_file_override() const { return unsafe_file_override_; }

 private:
  FunctionState& add(const Function& function);
  void link_callees(const Function& function);
  void match_overrides(FunctionState& function);

  const std::vector<std::string>& watch_;
  std::string source_;
  std::string unit_;
  bool watching_;
  Stage stage_;
  OverrideMatcher matcher_;
  bool active_;
  bool counted_ = false;
  /// Hashing all code takes time, and only logs and functions' own overrides need it.
  bool identifies_code_;
  CarriedPlans carried_;
  llvm::StringMap<FunctionState> functions_;
  IsaNames isa_names_;
  std::optional<Arithmetic> arithmetic_;
  Freedom freedom_;
  std::vector<Option> file_options_;
  const Override* unsafe_file_override_ = nullptr;
};

}  // namespace truecost::passes
