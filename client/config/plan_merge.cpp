#include "client/config/plan_merge.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/demangle.h"

namespace truecost {
namespace {

/// A function, a file or an instruction set, as it is compiled one way.
struct TunedCode {
  std::string compiler;
  std::string flags;
  OverrideKey place;

  auto operator<=>(const TunedCode&) const = default;
};

/// By code and fingerprint. The overrides of one were confirmed together, and stay together.
using Tables = std::map<TunedCode, std::map<std::string, Plan>>;

Tables tables_of(const PlanSet& set) {
  Tables tables;
  for (const auto& entry : set.model)
    tables[{.place = {.layer = Layer::kModel, .fingerprint = entry.first.fingerprint}}][""].insert(
        entry);
  for (const CompilePlans& plans : set.compiles) {
    for (const auto& entry : plans.plan) {
      const OverrideKey& key = entry.first;
      OverrideKey place{key.layer, key.unit, key.function};
      // Counts have a fingerprint of their own.
      if (!key.counts.empty()) place.knob = key.knob;
      tables[{plans.compiler, plans.flags, std::move(place)}][key.fingerprint].insert(entry);
    }
  }
  return tables;
}

const Plan* find(const Tables& tables, const TunedCode& code, const std::string& fingerprint) {
  const auto found = tables.find(code);
  return found != tables.end() && found->second.contains(fingerprint)
             ? &found->second.at(fingerprint)
             : nullptr;
}

bool was_withdrawn(const PlanSet& retired, const TunedCode& code, const Plan& plan) {
  return std::ranges::includes(retired.model, plan) ||
         std::ranges::any_of(retired.compiles, [&](const CompilePlans& plans) {
           return plans.compiler == code.compiler && plans.flags == code.flags &&
                  std::ranges::includes(plans.withdrawn, plan);
         });
}

std::string name_of(const OverrideKey& place) {
  if (place.layer == Layer::kModel) return "the cost model for " + place.fingerprint;
  if (place.layer == Layer::kFile) return "the whole of " + place.unit;
  return (place.knob == KnobId() ? "" : "the counts of ") + demangle(place.function) +
         (place.unit.empty() ? "" : " in " + place.unit);
}

}  // namespace

MergedPlans merge_plans(const PlanSet& file, const PlanSet& served, const PlanSet& retired) {
  MergedPlans merged{served};
  if (file.llvm_version == served.llvm_version) merged.plans.workloads = file.workloads;
  const Tables ours = tables_of(served);
  for (const auto& [code, versions] : tables_of(file)) {
    for (const auto& [fingerprint, plan] : versions) {
      const auto drop = [&](std::string_view why) {
        merged.dropped.push_back(fmt::format("{}: {}", name_of(code.place), why));
      };
      if (file.llvm_version != served.llvm_version) {
        drop("it was for LLVM " + file.llvm_version);
      } else if (const Plan* now = find(ours, code, fingerprint)) {
        if (*now != plan) drop("replaced by the plan that is served here");
      } else if (ours.contains(code)) {
        drop("replaced by the plan for its code here");
      } else if (was_withdrawn(retired, code, plan)) {
        drop("it was withdrawn or rolled back here");
      } else if (++merged.kept; code.place.layer == Layer::kModel) {
        merged.plans.model.insert(plan.begin(), plan.end());
      } else {
        merged.plans.compiles.push_back({code.compiler, code.flags, plan});
      }
    }
  }
  return merged;
}

}  // namespace truecost
