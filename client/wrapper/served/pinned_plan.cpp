#include "client/wrapper/served/pinned_plan.h"

#include <algorithm>
#include <set>

#include "support/error.h"

namespace truecost::wrapper {
namespace {

void check_pins(const PlanSet& set, const PlanRequest& request, const std::filesystem::path& file) {
  const std::string& compiler = request.compile.compiler;
  if (!compiler.ends_with(' ' + set.llvm_version)) {
    throw Error("{} pins LLVM {}, and the compiler is {}; tune again", file.string(),
                set.llvm_version, compiler);
  }
  if (!request.target.empty() && request.target != set.target) {
    throw Error(
        "{} pins the target {}, and -march=native or TRUECOST_TARGET asks for {}; name the CPU in "
        "-march when you tune and build",
        file.string(), set.target, request.target);
  }
}

}  // namespace

PlanAnswer pinned_plan(const PlanSet& set, const PlanRequest& request,
                       const std::filesystem::path& file) {
  if (set.has_entries()) check_pins(set, request, file);
  const CompileKey& compile = request.compile;
  PlanAnswer answer;
  if (!compile.without_model) answer.plan.overrides = set.model;
  std::set<std::string> for_other_flags;
  std::string other_way;
  bool knows_flags = false;
  for (const CompilePlans& plans : set.compiles) {
    const bool same_way = compile.compiler.starts_with(plans.compiler) &&
                          plans.flags == flags_key(compile.codegen_flags);
    for (const auto& entry : plans.plan) {
      const bool is_own = std::ranges::count(compile.sources, entry.first.unit, &Source::unit) > 0;
      knows_flags |= is_own && same_way;
      if (same_way && (is_own || entry.first.unit.empty())) answer.add(entry, compile);
      if (!is_own || same_way) continue;
      for_other_flags.insert(entry.first.fingerprint);
      other_way = fmt::format("{} {} {}", plans.compiler, set.llvm_version, plans.flags);
    }
  }
  // One file may have entries for several ways to compile it, and two files may have one name.
  if (!knows_flags) {
    answer.stale_fingerprints = for_other_flags;
    answer.made_for = other_way;
  }
  if (std::ranges::any_of(answer.plan.overrides,
                          [](const auto& entry) { return entry.first.layer == Layer::kFile; }))
    answer.stale_fingerprints.clear();
  return answer;
}

}  // namespace truecost::wrapper
