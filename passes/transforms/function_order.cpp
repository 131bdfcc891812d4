#include "passes/transforms/function_order.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Transforms/Utils/CodeLayout.h>

#include "models/plan/codegen_knobs.h"
#include "passes/safety/twins.h"

namespace truecost::passes {

void order_functions(ModulePlan& plan, Module& module, llvm::FunctionAnalysisManager& analyses) {
  constexpr std::uint64_t kBytesPerInstruction = 4;
  // So that the sum over any file stays in range.
  constexpr std::uint64_t kMostCount = std::uint64_t{1} << 44;
  const auto& settings = plan.matcher().for_file();
  const auto setting =
      std::ranges::find(settings, KnobId(knob::kCodegenFunctionOrder), &Override::knob);
  if (setting == settings.end() || (*setting)->value == 0 || plan.stage() != Stage::kOnly) return;

  llvm::MapVector<Function*, std::uint64_t> numbers;
  for (Function& function : own_functions(module)) {
    if (function.hasProfileData()) numbers.try_emplace(&function, numbers.size());
  }
  if (numbers.empty()) return;
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint64_t> counts;
  std::vector<llvm::codelayout::EdgeCount> calls;
  std::vector<std::uint64_t> offsets;
  for (const auto& [function, number] : numbers) {
    const auto& frequencies = analyses.getResult<llvm::BlockFrequencyAnalysis>(*function);
    std::uint64_t& size = sizes.emplace_back();
    std::uint64_t& most = counts.emplace_back();
    for (const BasicBlock& block : *function) {
      const std::uint64_t count =
          std::min(frequencies.getBlockProfileCount(&block).value_or(0) >> 16, kMostCount);
      most = std::max(most, count);
      for (const Instruction& instruction : block) {
        size += kBytesPerInstruction;
        const auto* call = dyn_cast<llvm::CallBase>(&instruction);
        const auto* callee = numbers.find(call == nullptr ? nullptr : call->getCalledFunction());
        if (callee == numbers.end() || count == 0) continue;
        calls.push_back({number, callee->second, count});
        offsets.push_back(size);
      }
    }
  }
  for (const std::uint64_t number :
       llvm::codelayout::computeCacheDirectedLayout(sizes, counts, calls, offsets)) {
    module.getFunctionList().splice(module.end(), module.getFunctionList(),
                                    numbers.begin()[number].first->getIterator());
  }
}

}  // namespace truecost::passes
