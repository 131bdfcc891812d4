#include "client/wrapper/served/pinned_plan.h"

#include <algorithm>
#include <set>

#include "proto/marshal/plan_messages.h"
#include "support/error.h"

namespace truecost::wrapper {
namespace {

void check_pins(const v1::PlanSet& set, const v1::GetPlanRequest& request,
                const std::filesystem::path& file) {
  const std::string& compiler = request.compile().compiler();
  if (!compiler.ends_with(' ' + set.llvm_version())) {
    throw Error("{} pins LLVM {}, and the compiler is {}; tune and export again", file.string(),
                set.llvm_version(), compiler);
  }
  if (!request.target().empty() && request.target() != set.target()) {
    throw Error(
        "{} pins the target {}, and -march=native or TRUECOST_TARGET asks for {}; name the CPU in "
        "-march when you tune and build",
        file.string(), set.target(), request.target());
  }
}

}  // namespace

v1::GetPlanResponse pinned_plan(const v1::PlanSet& set, const v1::GetPlanRequest& request,
                                const std::filesystem::path& file) {
  check_pins(set, request, file);
  const v1::Compile& compile = request.compile();
  const std::string flags = flags_of(compile);
  v1::GetPlanResponse answer;
  v1::Plan& plan = *answer.mutable_plan();
  if (!compile.without_model()) plan = set.model();

  std::set<std::string> for_other_flags;
  std::set<std::string> for_other_text;
  bool knows_flags = false;
  bool knows_text = false;
  for (const v1::CompilePlans& plans : set.compiles()) {
    const bool same_way =
        compile.compiler().starts_with(plans.compiler()) && plans.flags() == flags;
    for (const v1::Override& entry : plans.plan().overrides()) {
      const auto source = std::ranges::find(compile.sources(), entry.unit(), &v1::Source::unit);
      const bool is_own = source != compile.sources().end();
      knows_flags |= is_own && same_way;
      if (!same_way) {
        if (is_own) for_other_flags.insert(entry.fingerprint());
      } else if (is_own && entry.layer() == v1::LAYER_FILE &&
                 entry.fingerprint() != source->digest()) {
        for_other_text.insert(entry.fingerprint());
      } else if (is_own || entry.unit().empty()) {
        knows_text |= entry.layer() == v1::LAYER_FILE;
        plan.set_format_version(plans.plan().format_version());
        *plan.add_overrides() = entry;
      }
    }
  }
  // One file may have entries for several ways to compile it, and two files may have one name.
  const std::set<std::string>& stale = knows_flags ? for_other_text : for_other_flags;
  if (!knows_text) answer.mutable_stale_fingerprints()->Add(stale.begin(), stale.end());
  return answer;
}

}  // namespace truecost::wrapper
