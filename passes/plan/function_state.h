// All that the plugin knows of one function, and the ways from it to the others.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <map>
#include <set>

#include "models/plan/stack_frames.h"
#include "passes/analysis/identity.h"
#include "passes/log/entries.h"
#include "passes/safety/freedom.h"
#include "passes/safety/hazards.h"

namespace truecost::passes {

struct InlineVerdict {
  bool inlined = false;
  int cost = 0;
  int threshold = 0;
};

/// How many sites of each kind and shape have been met.
using ShapeCounts = std::map<std::pair<std::string, Hash>, int>;

/// Kept by name, because passes replace a function to change its signature.
struct FunctionState {
  std::string name;
  /// Empty where other files may hold a copy.
  std::string unit;
  std::string fingerprint;
  /// What its counts are tied to. Empty until the point at which it is counted.
  std::string counts_fingerprint;
  /// Empty where no model applies, whatever its instruction set.
  std::string isa;
  /// The plan has a model for it, which `overrides` holds unless it is switched off.
  bool has_model = false;
  /// In order of precedence.
  std::vector<const Override*> overrides;
  /// Before link-time optimization: those for the link.
  std::vector<const Override*> carried;
  /// ThinLTO has taken it from another file, to inline it.
  bool is_imported = false;
  bool watched = false;
  /// Watched, or may be inlined into a function that is.
  bool observed = false;

  /// As the front end wrote it.
  SourceHash own_hash;
  Freedom freedom;
  /// Once inlining has ended, if it needs them.
  std::optional<Features> features;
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
  std::map<std::string, SiteLines> sites;
  /// Those of the passes that take one loop at a time.
  ShapeCounts shapes_met;
  /// The target has a choice of vector width, and the user has not made it.
  bool register_width_open = false;
  /// Its counts name a callee of an indirect call that could be called directly.
  bool may_promote = false;
  bool counts_offered = false;
  /// The bytes by which counts may grow its stack frame.
  std::uint64_t frame_room = kMostFrameGrowth;
  std::set<std::string> inlined;
  /// By callee, the last one.
  std::map<std::string, InlineVerdict> inline_verdicts;

  bool is_steered() const { return observed || !overrides.empty(); }
  bool sets(KnobId knob) const;
  /// It is observed, or has an override with a condition.
  bool needs_features() const;
  /// Whether the override's condition holds: for `site` if its knob is set by site.
  bool meets(const Override& entry, const std::optional<Features>& site = {}) const;
  /// Sets `features`, and drops the overrides that can then act nowhere.
  void describe(const Features& own);
  /// The override that has them, or null.
  const Override* counts() const;
  /// Whether it has an override, or has acted on one, that could change a result.
  bool plans_operations() const;
  bool is_changed() const;
  /// False only where a model alone steers it, and leaves that transform alone.
  bool may_steer(std::string_view transform) const;
  /// Whether the hazards allow it, which is noted.
  bool may_apply(const Override& entry, const Hazards& hazards);
};

using Functions = llvm::SetVector<FunctionState*>;

/// With all that `edges`, which is callees or callers, leads to from them.
Functions reachable(Functions found, std::vector<FunctionState*> FunctionState::* edges);
std::string fingerprint_of(FunctionState& function);
/// Whether the override was made for other source than the function now has.
bool is_stale(const Override& entry, const FunctionState& function);

/// Whether what a plan says for the transform `named`, which may be empty, holds in `running`.
inline bool covers(std::string_view named, std::string_view running) {
  return named.empty() || named == running ||
         (named == "early-exit" && running == "loop-vectorize");
}

}  // namespace truecost::passes
