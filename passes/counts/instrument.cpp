#include "passes/counts/instrument.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>

#include "models/plan/counts.h"
#include "passes/compat/llvm_options.h"
#include "passes/counts/counter_file.h"
#include "passes/counts/sites.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

namespace json = llvm::json;

/// Gives each of LLVM's intrinsics its words in the file.
class Layout {
 public:
  /// Call before instrumenting.
  explicit Layout(Module& module) {
    for (Function& function : own_functions(module)) {
      const unsigned number = functions_.size();
      functions_[&function] = {number, sites_of(function)};
      if (function.hasOptNone() || is_trivial(function))
        function.addFnAttr(llvm::Attribute::SkipProfile);
    }
  }

  json::Array describe(ModulePlan& plan) {
    json::Array all;
    for (const auto& [function, known] : functions_) {
      const FunctionState& state = plan.state_of(*function);
      json::Object object{{"name", as_utf8(state.name)},
                          {"fingerprint", state.counts_fingerprint},
                          {"shared", state.unit.empty()},
                          {"callees", callees_of(*function)}};
      const std::size_t before = words_of_.size();
      place_intrinsics(*function);
      if (words_of_.size() > before) describe_counters(*function, known.sites, object);
      all.push_back(std::move(object));
    }
    return all;
  }

  std::uint64_t bytes() const { return llvm::alignTo(8 * (words_ + 1), kCounterFileStep); }

  void lower(CounterFile& file) {
    for (const auto& [intrinsic, word] : words_of_) {
      if (auto* increment = dyn_cast<llvm::InstrProfIncrementInst>(intrinsic)) {
        file.add(*intrinsic, word, increment->getStep());
      } else if (const auto* values = llvm::cast<llvm::InstrProfValueProfileInst>(intrinsic);
                 values->getValueKind()->getZExtValue() == llvm::IPVK_IndirectCallTarget) {
        file.record_callee(*intrinsic, word, values->getTargetValue());
      } else {
        file.record_size(*intrinsic, word, values->getTargetValue());
      }
      intrinsic->eraseFromParent();
    }
    for (Function* function : llvm::make_first_range(functions_)) {
      if (!function->hasLocalLinkage() || function->hasAddressTaken()) CounterFile::tag(*function);
    }
  }

 private:
  struct Known {
    unsigned number = 0;
    std::vector<CountedSite> sites;
  };

  json::Array callees_of(const Function& function) const {
    std::set<unsigned> numbers;
    for (const Instruction& instruction : llvm::instructions(function)) {
      const auto* call = dyn_cast<llvm::CallBase>(&instruction);
      const auto* callee = functions_.find(call == nullptr ? nullptr : call->getCalledFunction());
      if (callee != functions_.end()) numbers.insert(callee->second.number);
    }
    return json::Array(numbers);
  }

  void place_intrinsics(Function& function) {
    for (Instruction& instruction : llvm::instructions(function)) {
      const bool is_table = isa<llvm::InstrProfValueProfileInst>(instruction);
      if (!is_table && !isa<llvm::InstrProfIncrementInst>(instruction)) continue;
      words_of_[&instruction] = words_;
      words_ += is_table ? 1 + (2 * kValueSlots) : 1;
    }
  }

  void describe_counters(const Function& function, ArrayRef<CountedSite> sites,
                         json::Object& object) const {
    llvm::DenseMap<const BasicBlock*, unsigned> numbers;
    for (const BasicBlock& block : function) numbers.try_emplace(&block, numbers.size());
    json::Array blocks;
    for (const BasicBlock& block : function) blocks.push_back(describe(block, numbers));

    constexpr std::array<StringLiteral, 4> kFields = {"", "select", "callees", "sizes"};
    json::Array described;
    for (const auto [number, site] : llvm::enumerate(sites)) {
      json::Object own{{"number", number}, {"block", numbers.at(site.instruction->getParent())}};
      if (site.kind != SiteKind::kBranch) {
        // LLVM puts its intrinsic right before the site.
        Instruction* before = site.instruction->getPrevNode();
        if (!llvm::isa_and_present<llvm::InstrProfIncrementInstStep,
                                   llvm::InstrProfValueProfileInst>(before))
          continue;
        own[kFields.at(static_cast<int>(site.kind))] = words_of_.lookup(before);
      }
      described.push_back(std::move(own));
    }
    object["blocks"] = std::move(blocks);
    object["sites"] = std::move(described);
  }

  json::Object describe(const BasicBlock& block,
                        const llvm::DenseMap<const BasicBlock*, unsigned>& numbers) const {
    json::Array successors;
    for (const BasicBlock* next : llvm::successors(&block)) successors.push_back(numbers.at(next));
    json::Object object{{"successors", std::move(successors)}};
    for (const Instruction& each : block) {
      if (isa<llvm::InstrProfIncrementInst>(each) && !isa<llvm::InstrProfIncrementInstStep>(each))
        object["counter"] = words_of_.lookup(const_cast<Instruction*>(&each));
    }
    return object;
  }

  llvm::MapVector<Function*, Known> functions_;
  llvm::MapVector<Instruction*, std::uint64_t> words_of_;
  std::uint64_t words_ = 0;
};

}  // namespace

json::Object instrument(ModulePlan& plan, Module& module, const Host& host,
                        const std::string& folder, bool atomic) {
  Layout layout(module);
  {
    // A function that ends the process, or jumps out, cannot have its calls told from its returns.
    ScopedOptions options;
    options.set("pgo-instrument-entry", "true");
    host.modules->invalidate(module, llvm::PGOInstrumentationGen().run(module, *host.modules));
  }
  json::Value functions = layout.describe(plan);
  // A build may compile one source twice, and link either object.
  const std::string file =
      folder + '/' + to_hex(hash_text(llvm::formatv("{0} {1}", plan.source(), functions).str())) +
      ".counters";
  CounterFile counters(module, file, layout.bytes(), atomic);
  layout.lower(counters);
  return json::Object{
      {"file", as_utf8(file)}, {"bytes", layout.bytes()}, {"functions", std::move(functions)}};
}

}  // namespace truecost::passes
