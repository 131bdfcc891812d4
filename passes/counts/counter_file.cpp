#include "passes/counts/counter_file.h"

#include <fcntl.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <sys/mman.h>

#include "models/plan/counts.h"
#include "passes/analysis/identity.h"

namespace truecost::passes {
namespace {

// A tagged function starts so far past twice that alignment, and so never at the start of a page.
constexpr unsigned kTagBytes = 16;

llvm::FunctionCallee library_function(Module& module, StringRef name, Type* result,
                                      ArrayRef<Type*> parameters, bool has_more = false) {
  if (llvm::GlobalValue* own = module.getNamedValue(name); own && own->hasLocalLinkage())
    own->setName(name + ".own");
  return module.getOrInsertFunction(name, llvm::FunctionType::get(result, parameters, has_more));
}

}  // namespace

CounterFile::CounterFile(Module& module, const std::string& path, std::uint64_t bytes, bool atomic)
    : code_(module.getContext()), atomic_(atomic) {
  auto* type = llvm::ArrayType::get(code_.getInt8Ty(), bytes);
  words_ = new llvm::GlobalVariable(module, type, /*isConstant=*/false, Function::InternalLinkage,
                                    llvm::ConstantAggregateZero::get(type), "truecost.counters");
  words_->setAlignment(llvm::Align(kCounterFileStep));
  map(module, path, bytes);
}

// With no file, as when the build itself runs the program, both later calls fail and do no harm.
void CounterFile::map(Module& module, const std::string& path, std::uint64_t bytes) {
  Function* start = Function::Create(llvm::FunctionType::get(code_.getVoidTy(), false),
                                     Function::InternalLinkage, "truecost.map_counters", module);
  code_.SetInsertPoint(BasicBlock::Create(code_.getContext(), "", start));
  Type* number = code_.getInt32Ty();
  Type* pointer = code_.getPtrTy();
  llvm::IntegerType* size = code_.getIntPtrTy(module.getDataLayout());
  Value* file = code_.CreateCall(library_function(module, "open", number, {pointer, number}, true),
                                 {code_.CreateGlobalString(path), code_.getInt32(O_RDWR)});
  code_.CreateCall(
      library_function(module, "mmap", pointer, {pointer, size, number, number, number, size}),
      {words_, llvm::ConstantInt::get(size, bytes), code_.getInt32(PROT_READ | PROT_WRITE),
       code_.getInt32(MAP_SHARED | MAP_FIXED), file, llvm::ConstantInt::get(size, 0)});
  code_.CreateCall(library_function(module, "close", number, {number}), {file});
  code_.CreateRetVoid();
  llvm::appendToGlobalCtors(module, start, /*Priority=*/1);
}

Value* CounterFile::word(std::uint64_t index) {
  return code_.CreateConstInBoundsGEP1_64(code_.getInt64Ty(), words_, index);
}

void CounterFile::add_to(Value* counter, Value* step) {
  if (atomic_) {
    code_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counter, step, llvm::Align(8),
                          llvm::AtomicOrdering::Monotonic);
  } else {
    code_.CreateStore(code_.CreateAdd(code_.CreateLoad(code_.getInt64Ty(), counter), step),
                      counter);
  }
}

void CounterFile::add(Instruction& place, std::uint64_t counter, Value* step) {
  code_.SetInsertPoint(&place);
  add_to(word(counter), step);
}

// Values that share a slot vote against each other, so the commonest keeps it.
void CounterFile::record(std::uint64_t table, Value* value) {
  add_to(word(table), code_.getInt64(1));
  Type* number = code_.getInt64Ty();
  Value* slot = code_.CreateGEP(llvm::ArrayType::get(number, 2), word(table + 1),
                                code_.CreateURem(value, code_.getInt64(kValueSlots)));
  Value* votes_place = code_.CreateConstGEP1_64(number, slot, 1);
  Value* holder = code_.CreateLoad(number, slot);
  Value* votes = code_.CreateLoad(number, votes_place);
  Value* holds = code_.CreateOr(code_.CreateICmpEQ(holder, value), code_.CreateIsNull(votes));
  code_.CreateStore(code_.CreateSelect(holds, value, holder), slot);
  code_.CreateStore(
      code_.CreateAdd(votes, code_.CreateSelect(holds, code_.getInt64(1), code_.getInt64(-1))),
      votes_place);
}

void CounterFile::record_size(Instruction& place, std::uint64_t table, Value* size) {
  code_.SetInsertPoint(&place);
  record(table, size);
}

// Before any other address there may be no memory, so the table itself is read instead.
void CounterFile::record_callee(Instruction& place, std::uint64_t table, Value* address) {
  code_.SetInsertPoint(&place);
  Value* may_have_tag =
      code_.CreateICmpEQ(code_.CreateAnd(address, (2 * kTagBytes) - 1), code_.getInt64(kTagBytes));
  Value* tag = code_.CreateIntToPtr(code_.CreateSub(address, code_.getInt64(8)), code_.getPtrTy());
  record(table,
         code_.CreateLoad(code_.getInt64Ty(), code_.CreateSelect(may_have_tag, tag, word(table))));
}

void CounterFile::tag(Function& function) {
  const std::array<std::uint64_t, kTagBytes / 8> words = {0, hash_text(function.getName())};
  function.setPrefixData(llvm::ConstantDataArray::get(function.getContext(), words));
  function.setAlignment(llvm::Align(std::uint64_t{2} * kTagBytes));
}

}  // namespace truecost::passes
