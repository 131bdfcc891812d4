#include "passes/plan/function_state.h"

namespace truecost::passes {
namespace {

constexpr std::size_t kCommonDigits = 6;

bool changes_operations(const Override* entry) { return !entry->knob->keeps_operations; }

std::string_view transform_of(const Override& entry) {
  return entry.knob->is_cost ? entry.match.transform : entry.knob->transform;
}

std::string hash_of_all(const FunctionState& function, const Functions& parts,
                        Hash SourceHash::* kind) {
  // A sum, because the order of callees must not matter.
  Hash sum = 0;
  for (const FunctionState* part : parts) sum += part->own_hash.*kind;
  return to_hex(hash_text(to_hex(function.own_hash.*kind) + to_hex(sum)));
}

// That of a shared function starts with what all files see alike: the shared code that it reaches.
std::string fingerprint_by(Hash SourceHash::* kind, FunctionState& function) {
  Functions shared;
  shared.insert(&function);
  std::string whole = hash_of_all(function, reachable(shared, &FunctionState::callees), kind);
  if (!function.unit.empty()) return whole;
  for (std::size_t next = 0; next < shared.size(); ++next) {
    for (FunctionState* callee : shared[next]->callees) {
      if (callee->unit.empty()) shared.insert(callee);
    }
  }
  return hash_of_all(function, shared, kind).substr(0, kCommonDigits) + whole.substr(kCommonDigits);
}

}  // namespace

bool FunctionState::may_steer(std::string_view transform) const {
  return observed || llvm::any_of(overrides, [&](const Override* entry) {
           return entry->layer != Layer::kModel || covers(transform_of(*entry), transform);
         });
}

bool FunctionState::plans_operations() const { return llvm::any_of(overrides, changes_operations); }

bool FunctionState::is_changed() const {
  return !option::unguarded && (near_plan || llvm::any_of(applied, changes_operations));
}

bool FunctionState::sets(KnobId knob) const {
  return llvm::any_of(overrides, [&](const Override* entry) { return entry->knob == knob; });
}

bool FunctionState::needs_features() const {
  return observed || llvm::any_of(overrides, [](const Override* entry) {
           return entry->layer == Layer::kModel;
         });
}

bool FunctionState::meets(const Override& entry, const std::optional<Features>& site) const {
  const std::optional<Features>& code = entry.knob->scope == Scope::kSite ? site : features;
  return entry.when.empty() || (code && entry.when.holds(*code));
}

// A function with no override left costs the guard nothing.
void FunctionState::describe(const Features& own) {
  features = own;
  llvm::erase_if(overrides, [&](const Override* entry) {
    if (entry->layer != Layer::kModel || applied.contains(entry)) return false;
    if (own[Feature::kLoops] == 0 && transform_of(*entry) == "loop-vectorize") return true;
    if (entry->when.empty()) return false;
    if (entry->knob->acts_early) return true;
    if (entry->knob->scope != Scope::kSite) return !meets(*entry);
    return own[Feature::kLoops] == 0 && entry->knob->transform != "select";
  });
}

const Override* FunctionState::counts() const {
  const auto found =
      llvm::find_if(overrides, [](const Override* entry) { return !entry->counts.empty(); });
  return found == overrides.end() ? nullptr : *found;
}

bool FunctionState::may_apply(const Override& entry, const Hazards& hazards) {
  const bool allowed = !hazards.forbid(entry.knob, entry.fp_as_flags_allow);
  (allowed ? applied : refused).insert(&entry);
  return allowed;
}

Functions reachable(Functions found, std::vector<FunctionState*> FunctionState::* edges) {
  for (std::size_t next = 0; next < found.size(); ++next) insert_all(found, found[next]->*edges);
  return found;
}

std::string fingerprint_of(FunctionState& function) {
  const std::string exact = fingerprint_by(&SourceHash::exact, function);
  const std::string movable = fingerprint_by(&SourceHash::without_lines, function);
  return exact == movable ? exact : exact + movable;
}

// Another file's copy of a shared function may have more or less to inline, with nothing edited.
bool is_stale(const Override& entry, const FunctionState& function) {
  const auto start_alike = [](std::string_view one, std::string_view other) {
    return one.starts_with(other.substr(0, kCommonDigits));
  };
  return !applies(entry, entry.unit, function.name, function.fingerprint) &&
         !(function.unit.empty() &&
           (start_alike(entry.fingerprint, function.fingerprint) ||
            start_alike(without_lines(entry.fingerprint), without_lines(function.fingerprint))));
}

}  // namespace truecost::passes
