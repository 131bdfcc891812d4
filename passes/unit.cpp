#include "passes/unit.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <fstream>

#include "models/plan/knobs.h"
#include "passes/carried_plan.h"
#include "passes/llvm_options.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

constexpr llvm::StringLiteral kFlangModuleName = "FIRModule";

constexpr std::size_t kCommonDigits = 6;

/// flang gives every module one name, but starts a process for each source and names it last.
std::string source_of(const llvm::Module& module) {
  std::string source = module.getSourceFileName();
  if (source != kFlangModuleName) return source;
  std::ifstream command("/proc/self/cmdline");
  for (std::string argument; std::getline(command, argument, '\0');) source = argument;
  return source;
}

Functions closure(Functions found, std::vector<FunctionState*> FunctionState::* edges) {
  for (std::size_t next = 0; next < found.size(); ++next) found.insert_range(found[next]->*edges);
  return found;
}

Functions only(FunctionState& function) {
  Functions one;
  one.insert(&function);
  return one;
}

std::string hash_of_all(const FunctionState& function, const Functions& parts) {
  // A sum, because the order of callees must not matter.
  Hash sum = 0;
  for (const FunctionState* part : parts) sum += part->own_hash;
  return to_hex(hash_text(to_hex(function.own_hash) + to_hex(sum)));
}

/// That of a shared function starts with what all files see alike: the shared code that it reaches.
std::string fingerprint_of(FunctionState& function) {
  std::string whole = hash_of_all(function, closure(only(function), &FunctionState::callees));
  if (!function.unit.empty()) return whole;
  Functions shared = only(function);
  for (std::size_t next = 0; next < shared.size(); ++next) {
    for (FunctionState* callee : shared[next]->callees) {
      if (callee->unit.empty()) shared.insert(callee);
    }
  }
  return hash_of_all(function, shared).substr(0, kCommonDigits) + whole.substr(kCommonDigits);
}

/// Another file's copy of a shared function may have more or less to inline, with nothing edited.
bool is_same_source(const FunctionState& function, const Override& entry) {
  return entry.fingerprint.empty() || entry.fingerprint == function.fingerprint ||
         (function.unit.empty() &&
          entry.fingerprint.starts_with(function.fingerprint.substr(0, kCommonDigits)));
}

Hash hash_of(const auto& overrides) {
  Hash all = 0;
  for (const Override* entry : overrides) {
    const CostMatch& match = entry->match;
    all += hash_text(llvm::join_items(
        ' ', entry->unit, entry->function, entry->fingerprint, entry->site,
        llvm::StringRef(entry->knob->name), match.transform, match.op, match.type,
        std::to_string(entry->value), entry->fp_as_flags_allow ? "free" : "exact"));
  }
  return all;
}

}  // namespace

bool FunctionState::may_steer(std::string_view transform) const {
  return observed || llvm::any_of(overrides, [&](const Override* entry) {
           const std::string_view own =
               entry->knob->is_cost ? entry->match.transform : entry->knob->transform;
           return entry->layer != Layer::kModel || own.empty() || own == transform ||
                  (own == "early-exit" && transform == "loop-vectorize");
         });
}

bool FunctionState::sets(std::string_view knob) const {
  return llvm::any_of(overrides, [&](const Override* entry) { return entry->knob->name == knob; });
}

bool FunctionState::may_apply(const Override& entry, const Hazards& hazards) {
  const bool allowed = !hazards.forbid(*entry.knob, entry.fp_as_flags_allow);
  (allowed ? applied : refused).insert(&entry);
  return allowed;
}

Functions callers_of(Functions functions) {
  return closure(std::move(functions), &FunctionState::callers);
}

Functions neighbours_of(Functions functions) {
  return closure(callers_of(std::move(functions)), &FunctionState::callees);
}

Unit::Unit(const PlanFile& plan, llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
           bool logging, Stage stage, bool fuses_freely)
    : plan_(plan),
      source_(source_of(module)),
      unit_(llvm::sys::path::filename(source_)),
      fortran_(module.getSourceFileName() == kFlangModuleName),
      x86_(module.getTargetTriple().isX86()),
      watching_(logging && (is_link(stage) || !plan.watch.empty())),
      stage_(stage) {
  for (const Override& entry : plan.overrides) {
    if (!entry.unit.empty() && entry.unit != unit_) continue;
    if (entry.layer == Layer::kFunction) {
      // Every compile is offered the plans of templates, and most hold none of them.
      const llvm::StringRef origin = llvm::StringRef(entry.function).split('.').first;
      if (entry.unit.empty() && module.getFunction(origin) == nullptr) continue;
      overrides_by_function_[entry.function].push_back(&entry);
    } else if (entry.layer == Layer::kModel && !entry.fingerprint.empty()) {
      model_by_isa_[entry.fingerprint].push_back(&entry);
    } else if (entry.knob->compiler_option_prefix != "-mmlir" || fortran_) {
      // The wrapper has compared the file's digest, which the plugin cannot see.
      file_overrides_.push_back(&entry);
      matched_.insert(&entry);
    }
  }

  active_ =
      is_link(stage)
          ? llvm::any_of(module, [](const auto& each) { return carried_by(each).has_value(); })
          : watching_ || !file_overrides_.empty() || !overrides_by_function_.empty() ||
                !model_by_isa_.empty();
  if (!is_active() && (!logging || is_link(stage))) return;
  identifies_code_ = !is_link(stage) && (logging || !overrides_by_function_.empty());
  if (is_active()) arithmetic_.emplace(module, fuses_freely);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || is_twin(function)) continue;
    FunctionState& state = add(function);
    if (!is_active()) continue;
    state.freedom = arithmetic_->freedom_of(
        function, analyses.getResult<llvm::TargetLibraryAnalysis>(function));
    freedom_ |= state.freedom;
    if (!fortran_) continue;
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    has_loop_nest_ |= llvm::any_of(loops, [](const auto* loop) { return !loop->isInnermost(); });
  }
  for (const llvm::Function& function : module) link_callees(function);
  if (is_link(stage)) return;

  Functions watched;
  for (auto& [name, state] : functions_) {
    if (logging || overrides_by_function_.contains(name)) state.fingerprint = fingerprint_of(state);
    match_overrides(state);
    if (state.watched) watched.insert(&state);
  }
  for (FunctionState* state : closure(watched, &FunctionState::callees)) state->observed = true;
}

FunctionState& Unit::add(const llvm::Function& function) {
  FunctionState& state = functions_[function.getName()];
  state.name = function.getName();
  const bool shared = function.hasLinkOnceLinkage() || function.hasWeakODRLinkage() ||
                      function.hasAvailableExternallyLinkage();
  if (!shared) state.unit = unit_;
  if (identifies_code_) state.own_hash = source_hash(function);
  // A model is measured for speed.
  if (!function.hasOptSize() && !function.hasOptNone()) state.isa = isa_names_.of(function);
  state.watched = watching_ && (llvm::is_contained(plan_.watch, "*") ||
                                llvm::is_contained(plan_.watch, state.name));
  state.observed = state.watched;
  if (is_link(stage_)) take_over(function, state);
  return state;
}

void Unit::link_callees(const llvm::Function& function) {
  if (function.isDeclaration() || is_twin(function)) return;
  Functions callees;
  // Any mention counts: a function that is passed as an argument may be called directly later.
  llvm::SetVector<const llvm::User*> users;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    users.insert(&instruction);
  }
  for (std::size_t next = 0; next < users.size(); ++next) {
    for (const llvm::Value* operand : users[next]->operand_values()) {
      if (const auto* callee = llvm::dyn_cast<llvm::Function>(operand)) {
        if (callee->isDeclaration() || callee->hasFnAttribute(llvm::Attribute::NoInline)) continue;
        callees.insert(&functions_[callee->getName()]);
      } else if (llvm::isa<llvm::GlobalValue, llvm::ConstantExpr, llvm::ConstantAggregate>(
                     operand)) {
        users.insert(llvm::cast<llvm::User>(operand));
      }
    }
  }
  FunctionState& caller = functions_[function.getName()];
  caller.callees.assign(callees.begin(), callees.end());
  for (FunctionState* callee : callees) callee->callers.push_back(&caller);
}

void Unit::match_overrides(FunctionState& function) {
  find_overrides(function);
  if (stage_ == Stage::kOnly) return;
  function.carried = function.overrides;
  // A model would have every function carry a second body to the link.
  llvm::erase_if(function.overrides, [this](const Override* entry) {
    return stage_ == Stage::kBeforeThinLink || entry->layer == Layer::kModel;
  });
}

void Unit::find_overrides(FunctionState& function) {
  if (const auto named = overrides_by_function_.find(function.name);
      named != overrides_by_function_.end()) {
    for (const Override* entry : named->second) {
      if (!entry->fingerprint.empty() && entry->fingerprint != function.fingerprint) continue;
      function.overrides.push_back(entry);
      matched_.insert(entry);
    }
    const bool stale = llvm::none_of(
        named->second, [&](const Override* entry) { return is_same_source(function, *entry); });
    for (const Override* entry : named->second) staleness_.emplace_back(entry, stale);
  }
  llvm::append_range(function.overrides, file_overrides_);

  const auto model = model_by_isa_.find(function.isa);
  function.has_model = model != model_by_isa_.end();
  const auto choice = llvm::find_if(function.overrides, [](const Override* entry) {
    return entry->knob->name == knob::kModelEnable.name;
  });
  if (!function.has_model || (choice != function.overrides.end() && (*choice)->value == 0)) return;
  llvm::append_range(function.overrides, model->second);
  modelled_isas_.insert(function.isa);
}

FunctionState& Unit::state_of(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;

  FunctionState* parent = origin_of(name);
  FunctionState& state = add(function);
  state.frozen = parent == nullptr || parent->frozen;
  if (parent != nullptr) {
    state.callees = state.callers = {parent};
    state.own_hash = hash_text(name.drop_front(parent->name.size()));
    state.early = parent->early;
    state.pinned = parent->pinned;
    state.near_plan = parent->near_plan;
  }
  if (is_link(stage_)) return state;
  state.fingerprint = fingerprint_of(state);
  match_overrides(state);
  return state;
}

FunctionState* Unit::origin_of(llvm::StringRef name) {
  auto origin = functions_.find(name);
  while (origin == functions_.end() && name.contains('.')) {
    name = name.rsplit('.').first;
    origin = functions_.find(name);
  }
  return origin == functions_.end() ? nullptr : &origin->second;
}

Functions Unit::functions_that(llvm::function_ref<bool(const FunctionState&)> condition) {
  Functions found;
  for (auto& [name, state] : functions_) {
    if (condition(state)) found.insert(&state);
  }
  return found;
}

Functions Unit::with_inlined(FunctionState& function) {
  Functions parts = only(function);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    for (const std::string& callee : parts[next]->inlined) {
      if (FunctionState* state = origin_of(callee)) parts.insert(state);
    }
  }
  return parts;
}

std::string Unit::source_digest() const {
  Hash sum = hash_text(source_);
  for (const auto& [name, state] : functions_)
    sum += hash_text(name.str() + to_hex(state.own_hash));
  return to_hex(sum);
}

std::map<const Override*, bool> Unit::refusals() const {
  std::map<const Override*, bool> all;
  if (refused_file_option_ != nullptr) all[refused_file_option_] = true;
  for (const auto& [name, state] : functions_) {
    for (const Override* entry : state.refused) all.try_emplace(entry, true);
    for (const Override* entry : state.applied) all[entry] = false;
  }
  std::erase_if(all, [](const auto& each) { return each.first->layer == Layer::kModel; });
  return all;
}

std::string Unit::stamp() const {
  return matched_.empty() ? "" : "truecost " + to_hex(hash_of(matched_));
}

std::string Unit::model_stamp() const {
  Hash all = 0;
  for (const std::string& isa : modelled_isas_) all += hash_of(model_by_isa_.at(isa));
  return modelled_isas_.empty() ? "" : "truecost-model " + to_hex(all);
}

// A knob of the front end's changes the very code that a certificate would start from.
Hazards Unit::file_hazards(const Knob& knob) const {
  return {.inexact = freedom_.pinnable || freedom_.is_open_to_inlining(),
          .strict = knob.keeps_operations ? freedom_.excess_precision : freedom_.arithmetic,
          .unproven = freedom_.asks_optimizer};
}

bool Unit::has_option_for(const Knob& knob) const {
  if (knob.compiler_option_prefix == "-mmlir") {
    return fortran_ && (has_loop_nest_ || knob.name != "fortran.matmul-elemental");
  }
  // The linker's code generator never sees a compile's options.
  return stage_ == Stage::kOnly && !knob.compiler_option.empty() &&
         (x86_ || !knob.compiler_option.starts_with("-x86-")) &&
         !user_gave(knob.compiler_option.substr(1));
}

std::vector<Option> Unit::file_options() const {
  std::vector<Option> options;
  for (const Knob& knob : knobs()) {
    if (!has_option_for(knob)) continue;
    const Hazards hazards = file_hazards(knob);
    const bool withheld = hazards.forbid(knob, /*fp_as_flags_allow=*/false);
    options.push_back({.lever = {.layer = Layer::kFile,
                                 .unit = unit_,
                                 .knob = &knob,
                                 .fp_as_flags_allow = withheld && !hazards.forbid(knob, true)},
                       .current = *std::rbegin(knob.trial_values),
                       .withheld = withheld});
  }
  return options;
}

llvm::Error Unit::check_file_options() {
  for (const Option& option : file_options()) {
    const auto in_force = std::ranges::find(file_overrides_, option.lever.knob, &Override::knob);
    if (in_force == file_overrides_.end() || (*in_force)->value == option.current) continue;
    const Knob& knob = *option.lever.knob;
    if (file_hazards(knob).forbid(knob, (*in_force)->fp_as_flags_allow)) {
      refused_file_option_ = *in_force;
      return llvm::createStringError(
          llvm::formatv("{0} could change floating-point results in {1}; take it out of the plan",
                        knob.name, unit_));
    }
  }
  return llvm::Error::success();
}

}  // namespace truecost::passes
