#include "passes/counts/annotate.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

#include "models/plan/counts.h"
#include "models/plan/knobs.h"
#include "passes/analysis/recursion.h"
#include "passes/compat/renamed.h"
#include "passes/counts/sites.h"
#include "passes/safety/twins.h"
#include "passes/transforms/steering.h"

namespace truecost::passes {
namespace {

// LLVM's own rule for promotion.
constexpr int kPromotedPercent = 30;
constexpr unsigned kMostPromoted = 3;
constexpr std::uint32_t kAllWeight = 1U << 31;

/// The measured weights take the place of those that __builtin_expect would give.
void drop_expectation(Value* condition) {
  using namespace llvm::PatternMatch;
  match(condition, m_ICmp(m_Value(condition), m_ConstantInt()));
  auto* call = dyn_cast<llvm::IntrinsicInst>(condition);
  if (call == nullptr || (call->getIntrinsicID() != llvm::Intrinsic::expect &&
                          call->getIntrinsicID() != llvm::Intrinsic::expect_with_probability))
    return;
  call->replaceAllUsesWith(call->getArgOperand(0));
  call->eraseFromParent();
}

/// False where the counts do not fit the site.
bool weigh(Instruction& site, const Counts::Ways& ways) {
  // A way that was never taken counts as if it would be, in a run so many times as long.
  constexpr double kUnseenRuns = 1024;
  const auto total = static_cast<double>(total_of(ways));
  if (total == 0 || ways.size() != (site.isTerminator() ? site.getNumSuccessors() : 2))
    return false;
  llvm::SmallVector<std::uint32_t> weights;
  for (const Counts::Way& way : ways) {
    const double count = std::max(static_cast<double>(way.count), 1 / kUnseenRuns);
    weights.push_back(std::max<std::uint32_t>(1, std::lround(kAllWeight * count / total)));
  }
  drop_expectation(site.getOperand(0));
  llvm::setBranchWeights(site, weights, /*IsExpected=*/false);
  return true;
}

// LLVM's guess of one throw in a million calls would cut a long loop short.
void expect_no_throw(Function& function) {
  for (BasicBlock& block : function) {
    if (isa<llvm::InvokeInst>(block.getTerminator()))
      llvm::setBranchWeights(*block.getTerminator(), {kAllWeight, 1}, /*IsExpected=*/false);
  }
}

void note_sizes(Instruction& call, const Counts::Ways& ways) {
  // LLVM multiplies them by the block's count, which is large.
  constexpr std::uint64_t kTotal = 4096;
  const auto total = static_cast<double>(total_of(ways));
  std::map<std::uint64_t, std::uint64_t> by_size;
  for (const Counts::Way& way : ways) {
    std::uint32_t size = 0;
    if (!StringRef(way.value).getAsInteger(10, size) && way.count > 0)
      by_size[size] = std::llround(kTotal * static_cast<double>(way.count) / total);
  }
  std::vector<InstrProfValueData> sizes;
  sizes.reserve(by_size.size());
  for (const auto& [size, count] : by_size) sizes.push_back({size, count});
  llvm::stable_sort(sizes,
                    [](const auto& one, const auto& other) { return one.Count > other.Count; });
  llvm::annotateValueSite(*call.getModule(), call, sizes, kTotal, llvm::IPVK_MemOPSize,
                          sizes.size());
}

class Annotator {
 public:
  Annotator(ModulePlan& plan, Module& module, const Host& host)
      : plan_(plan), module_(module), analyses_(*host.analyses) {
    for (Function& function : own_functions(module))
      by_name_[plan.state_of(function).name] = &function;
  }

  bool run() {
    bool any = false;
    for (Function& function : own_functions(module_)) any |= annotate(function);
    if (!any) return false;
    for (Function& function : own_functions(module_)) count_trivial(function);
    for (const Function* function : recursive_functions(module_)) {
      // Beside setjmp, no two spilled registers share a slot.
      plan_.state_of(*function).frame_room =
          function->callsFunctionThatReturnsTwice() ? 0 : kMostRecursiveFrameGrowth;
    }
    return true;
  }

 private:
  bool annotate(Function& function) {
    FunctionState& state = plan_.state_of(function);
    const Override* entry = state.counts();
    const CodeArea area{.hazards = state.early};
    if (entry == nullptr || function.hasOptNone() || !has_sites_of(entry->fingerprint, function))
      return false;
    if (!state.may_apply(*entry, state.early)) {
      // Or the guard would certify the function for knobs that it does not have.
      llvm::erase(state.overrides, entry);
      return false;
    }
    if (planned_value(state, knob::kProfileEnable, area) == 0) return false;

    const Counts counts = parse_counts(entry->counts);
    expect_no_throw(function);
    std::vector<std::pair<const Instruction*, std::uint64_t>> visits;
    for (const auto [number, site] : llvm::enumerate(sites_of(function))) {
      const auto ways = counts.sites.find(number);
      if (ways == counts.sites.end()) continue;
      if (site.kind == SiteKind::kCallee) {
        promote(llvm::cast<llvm::CallBase>(*site.instruction), ways->second, state);
      } else if (site.kind == SiteKind::kSize) {
        note_sizes(*site.instruction, ways->second);
      } else if (weigh(*site.instruction, ways->second)) {
        visits.emplace_back(site.instruction, total_of(ways->second));
      }
    }
    analyses_.invalidate(function, llvm::PreservedAnalyses::none());
    const double calls =
        visits.empty() ? static_cast<double>(counts.calls) : calls_that_give(visits, function);
    set_calls(function, calls * kHotCount / static_cast<double>(counts.hot));
    return true;
  }

  // LLVM works out each block's count from the calls and the weights, and rounding adds up in
  // loops.
  double calls_that_give(ArrayRef<std::pair<const Instruction*, std::uint64_t>> visits,
                         Function& function) {
    const auto& frequencies = analyses_.getResult<llvm::BlockFrequencyAnalysis>(function);
    double counted = 0;
    double derived = 1;
    for (const auto& [site, count] : visits) {
      counted += static_cast<double>(count);
      derived += static_cast<double>(frequencies.getBlockFreq(site->getParent()).getFrequency());
    }
    return counted / derived * static_cast<double>(frequencies.getEntryFreq().getFrequency());
  }

  static void set_calls(Function& function, double calls) {
    constexpr double kMostCalls = 0x1p56;
    function.setEntryCount(static_cast<std::uint64_t>(std::clamp(calls, 1.0, kMostCalls)));
  }

  /// Only one whose code the guard has judged, and that the call could reach as it is.
  Function* callee_for(const llvm::CallBase& call, const std::string& name) {
    Function* callee = by_name_.lookup(name);
    const bool fits = callee != nullptr && callee->getFunctionType() == call.getFunctionType() &&
                      callee->getCallingConv() == call.getCallingConv() &&
                      !callee->hasFnAttribute(llvm::Attribute::AlwaysInline) &&
                      !call.hasOperandBundles() && llvm::isLegalToPromote(call, callee);
    return fits && !plan_.state_of(*callee).early.forbid(knob::kProfileCounts) ? callee : nullptr;
  }

  void promote(llvm::CallBase& call, const Counts::Ways& ways, FunctionState& state) {
    const std::optional<int> wanted =
        planned_value(state, knob::kProfilePromotion, {.hazards = state.early});
    std::uint64_t left = total_of(ways);
    unsigned promoted = 0;
    for (const auto& [name, count] : ways) {
      Function* callee = callee_for(call, name);
      if (callee == nullptr || count == 0 || count > left) continue;
      state.may_promote = true;
      if (100.0L * count < 1.0L * wanted.value_or(kPromotedPercent) * left ||
          promoted++ >= (wanted ? 2 : 1) * kMostPromoted)
        return;
      // Another input may call another function.
      llvm::pgo::promoteIndirectCall(call, callee, count, left + 1,
                                     /*AttachProfToDirectCall=*/false, nullptr);
      left -= count;
    }
  }

  /// Gives a trivial function the calls that its counted callers make.
  void count_trivial(Function& function) {
    if (function.hasProfileData() || !visited_.insert(&function).second || !is_trivial(function) ||
        plan_.state_of(function).early.forbid(knob::kProfileCounts))
      return;
    double calls = 0;
    for (llvm::User* user : function.users()) {
      auto* call = dyn_cast<llvm::CallBase>(user);
      if (call == nullptr) continue;
      Function& caller = *call->getCaller();
      count_trivial(caller);
      if (!caller.hasProfileData()) continue;
      const auto& frequencies = analyses_.getResult<llvm::BlockFrequencyAnalysis>(caller);
      calls += static_cast<double>(frequencies.getBlockProfileCount(call->getParent()).value_or(0));
    }
    if (calls > 0) set_calls(function, calls);
  }

  ModulePlan& plan_;
  Module& module_;
  llvm::FunctionAnalysisManager& analyses_;
  llvm::StringMap<Function*> by_name_;
  llvm::DenseSet<const Function*> visited_;
};

}  // namespace

bool annotate(ModulePlan& plan, Module& module, const Host& host) {
  if (!Annotator(plan, module, host).run()) return false;
  // In millionths of all work: where LLVM's hot code ends, what it splits off, and what is cold.
  const llvm::SummaryEntryVector cutoffs = {
      {990000, kHotCount, 1}, {999950, kRareCount, 1}, {999999, 0, 1}};
  llvm::ProfileSummary summary(llvm::ProfileSummary::PSK_Instr, cutoffs, kHotCount, kHotCount,
                               kHotCount, kHotCount, 1, 1);
  module.setProfileSummary(summary.getMD(module.getContext()), llvm::ProfileSummary::PSK_Instr);
  host.modules->getResult<llvm::ProfileSummaryAnalysis>(module).refresh();
  return true;
}

}  // namespace truecost::passes
