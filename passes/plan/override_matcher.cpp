#include "passes/plan/override_matcher.h"

#include <llvm/ADT/StringExtras.h>

#include "models/plan/knobs.h"
#include "passes/compat/availability.h"
#include "passes/compat/flang.h"

namespace truecost::passes {
namespace {

Hash hash_of(const auto& overrides) {
  Hash all = 0;
  for (const Override* entry : overrides) {
    const CostMatch& match = entry->match;
    all += hash_text(llvm::join_items(' ', entry->unit, entry->function, entry->fingerprint,
                                      entry->site, StringRef(entry->knob->name), match.transform,
                                      match.op, match.type, std::to_string(entry->value),
                                      entry->fp_as_flags_allow ? "free" : "exact") +
                     entry->counts + to_text(entry->when));
  }
  return all;
}

}  // namespace

OverrideMatcher::OverrideMatcher(const PlanFile& plan, const Module& module, std::string unit)
    : unit_(std::move(unit)) {
  for (const Override& entry : plan.overrides) {
    if (!applies(entry, unit_, entry.function, entry.fingerprint)) continue;
    if (!is_available(entry.knob, module)) {
      const bool is_here = entry.function.empty() || module.getFunction(entry.function) != nullptr;
      if (entry.layer != Layer::kModel && is_here) unavailable_.push_back(&entry);
    } else if (entry.knob == knob::kRustWholeProgram) {
      // The wrapper has applied it.
      matched_.insert(&entry);
    } else if (entry.layer == Layer::kFunction) {
      // Every compile is offered the plans of templates, and most hold none of them.
      const StringRef origin = StringRef(entry.function).split('.').first;
      if (entry.unit.empty() && module.getFunction(origin) == nullptr) continue;
      (entry.counts.empty() ? by_function_ : counts_)[entry.function].push_back(&entry);
    } else if (entry.layer == Layer::kModel && !entry.fingerprint.empty()) {
      by_isa_[entry.fingerprint].push_back(&entry);
    } else if (entry.knob->compiler_option_prefix != "-mmlir" || is_fortran(module)) {
      // The wrapper has compared the file's digest, which the plugin cannot see.
      for_file_.push_back(&entry);
      matched_.insert(&entry);
    }
  }
}

void OverrideMatcher::match(FunctionState& function) {
  if (const auto named = by_function_.find(function.name); named != by_function_.end()) {
    for (const Override* entry : named->second) {
      if (!applies(*entry, unit_, function.name, function.fingerprint)) continue;
      function.overrides.push_back(entry);
      matched_.insert(entry);
    }
    const bool stale = llvm::all_of(
        named->second, [&](const Override* entry) { return is_stale(*entry, function); });
    for (const Override* entry : named->second) staleness_.emplace_back(entry, stale);
  }
  llvm::append_range(function.overrides, for_file_);

  const auto model = by_isa_.find(function.isa);
  function.has_model = model != by_isa_.end();
  const auto choice =
      std::ranges::find(function.overrides, KnobId(knob::kModelEnable), &Override::knob);
  if (!function.has_model || (choice != function.overrides.end() && (*choice)->value == 0)) return;
  llvm::append_range(function.overrides, model->second);
  modelled_isas_.insert(function.isa);
}

const Override* OverrideMatcher::match_counts(const FunctionState& function) {
  const std::vector<const Override*> named = counts_.lookup(function.name);
  const auto found = llvm::find_if(named, [&](const Override* entry) {
    return applies(*entry, unit_, function.name, function.counts_fingerprint);
  });
  for (const Override* entry : named) staleness_.emplace_back(entry, found == named.end());
  return found == named.end() ? nullptr : *matched_.insert(*found).first;
}

std::vector<const Override*> OverrideMatcher::own_entries() const {
  std::vector<const Override*> own;
  for (const auto* named : {&by_function_, &counts_}) {
    for (const auto& function : *named) llvm::append_range(own, function.second);
  }
  llvm::erase_if(own, [](const Override* entry) { return entry->unit.empty(); });
  return own;
}

std::string OverrideMatcher::stamp() const {
  return matched_.empty() ? "" : "truecost " + to_hex(hash_of(matched_));
}

std::string OverrideMatcher::model_stamp() const {
  Hash all = 0;
  for (const std::string& isa : modelled_isas_) all += hash_of(by_isa_.at(isa));
  return modelled_isas_.empty() ? "" : "truecost-model " + to_hex(all);
}

}  // namespace truecost::passes
