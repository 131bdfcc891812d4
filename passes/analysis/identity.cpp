#include "passes/analysis/identity.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/xxhash.h>

#include <set>
#include <vector>

#include "passes/analysis/loops.h"
#include "passes/compat/renamed.h"
#include "passes/safety/contraction.h"
#include "passes/safety/pins.h"

namespace truecost::passes {
namespace {

/// llvm::hash_combine may be seeded anew in each process, so it cannot name anything.
class Hasher {
 public:
  void add(std::uint64_t word) { words_.push_back(word); }
  void add(StringRef text) { add(hash_text(text)); }

  /// By structure, because a struct's name gets a number that depends on the rest of the file.
  void add(const Type* type) {
    add(type->getTypeID());
    if (type->isIntegerTy()) add(type->getIntegerBitWidth());
    if (type->isArrayTy()) add(type->getArrayNumElements());
    if (const auto* vector = dyn_cast<llvm::VectorType>(type)) {
      add(vector->getElementCount().getKnownMinValue());
    }
    for (const Type* part : type->subtypes()) add(part);
  }

  void add(const llvm::APInt& number) {
    words_.insert(words_.end(), number.getRawData(), number.getRawData() + number.getNumWords());
  }

  Hash result() const {
    return llvm::xxh3_64bits(ArrayRef(reinterpret_cast<const std::uint8_t*>(words_.data()),
                                      words_.size() * sizeof(std::uint64_t)));
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// Private symbols are numbered through the file, and flang names a string after its text.
bool is_anonymous(const llvm::GlobalValue& global) {
  return global.hasPrivateLinkage() || global.getName().starts_with("_QQ");
}

/// Without the number that makes a local name unique, as in "main.omp_outlined.3".
StringRef stable_name(const llvm::GlobalValue& global) {
  if (is_anonymous(global)) return "";
  const StringRef name = unpromoted(global.getName());
  const auto [stem, suffix] = name.rsplit('.');
  return global.hasLocalLinkage() && llvm::all_of(suffix, llvm::isDigit) ? stem : name;
}

bool takes_source_position(const Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr &&
         (call->doesNotReturn() || call->getCalledOperand()->getName().starts_with("_Fortran"));
}

bool is_string(const Value* value) {
  const auto* text = dyn_cast<llvm::GlobalVariable>(value);
  return text != nullptr && text->isConstant() && is_anonymous(*text);
}

bool may_take_line(const llvm::Use& argument, int depth);

/// The front end keeps a parameter in a variable, from which it loads it for each use.
bool only_passes_on(const llvm::Argument& parameter, int depth) {
  if (!parameter.hasOneUse()) return parameter.use_empty();
  const auto* store = dyn_cast<llvm::StoreInst>(parameter.user_back());
  if (store == nullptr || !isa<llvm::AllocaInst>(store->getPointerOperand())) return false;
  return llvm::all_of(store->getPointerOperand()->users(), [&](const llvm::User* user) {
    const auto passes = [&](const llvm::Use& use) { return may_take_line(use, depth); };
    return user == store || (isa<llvm::LoadInst>(user) && llvm::all_of(user->uses(), passes));
  });
}

/// Nothing marks __LINE__ in the IR. It goes to functions that report, along with a file's name or
/// a format; or to code that the optimizer cannot see, where its value decides nothing here.
bool may_take_line(const llvm::Use& argument, int depth) {
  constexpr int kDeepest = 3;
  const auto* call = dyn_cast<llvm::CallBase>(argument.getUser());
  if (call == nullptr || isa<llvm::IntrinsicInst>(call) || !call->isArgOperand(&argument))
    return false;
  const Function* callee = call->getCalledFunction();
  if (callee == nullptr || callee->isDeclaration() || callee->isVarArg() ||
      llvm::any_of(call->args(), is_string))
    return true;
  return depth < kDeepest && only_passes_on(*callee->getArg(argument.getOperandNo()), depth + 1);
}

bool may_be_line(const llvm::Use& operand) {
  const auto* number = dyn_cast<llvm::ConstantInt>(operand);
  return number != nullptr && number->getType()->isIntegerTy(32) && may_take_line(operand, 0);
}

enum class Aspect : std::uint8_t { kSource, kSourceWithoutLines, kCodegen };

/// flang keeps such a variable only when it writes debug information.
bool is_unused_slot(const Instruction& instruction) {
  return isa<llvm::AllocaInst>(instruction) && instruction.use_empty();
}

class FunctionHasher : Hasher {
 public:
  FunctionHasher(const Function& function, Aspect aspect)
      : for_codegen_(aspect == Aspect::kCodegen),
        skips_lines_(aspect == Aspect::kSourceWithoutLines) {
    for (const llvm::Argument& argument : function.args()) number(&argument);
    for (const BasicBlock& block : function) {
      number(&block);
      for (const Instruction& instruction : block) {
        if (!is_unused_slot(instruction)) number(&instruction);
      }
    }
    add(function.getFunctionType());
    if (for_codegen_) {
      add(function.getCallingConv());
      add_attributes(function.getAttributes());
    }
    for (const Instruction& instruction : llvm::instructions(function)) {
      if (!is_unused_slot(instruction)) add_instruction(instruction);
    }
  }

  using Hasher::result;

 private:
  void number(const void* entity) { numbers_.try_emplace(entity, numbers_.size()); }

  void add_attributes(const llvm::AttributeList& attributes) {
    for (const llvm::AttributeSet set : attributes) add(set.getAsString());
  }

  void add_global(const llvm::GlobalValue& global) {
    add(for_codegen_ && !is_anonymous(global) ? unpromoted(global.getName()) : stable_name(global));
    // Lookup tables are the optimizer's work; strings may hold a path.
    const auto* variable = dyn_cast<llvm::GlobalVariable>(&global);
    if (!for_codegen_ || variable == nullptr || !is_anonymous(global)) return;
    number(variable);
    add(numbers_.lookup(variable));
    if (!variable->hasInitializer()) return;
    const auto* table = dyn_cast<llvm::ConstantDataArray>(variable->getInitializer());
    if (table != nullptr && !table->isString()) add(table->getRawDataValues());
  }

  void add_value(const Value* value) {
    add(value->getValueID());
    if (const auto* global = dyn_cast<llvm::GlobalValue>(value)) {
      add_global(*global);
    } else if (const auto local = numbers_.find(value); local != numbers_.end()) {
      add(local->second);
    } else if (const auto* assembly = dyn_cast<llvm::InlineAsm>(value)) {
      add(assembly->getAsmString());
      add(assembly->getConstraintString());
    } else if (const auto* constant = dyn_cast<llvm::Constant>(value)) {
      add_constant(*constant);
    }
  }

  void add_constant(const llvm::Constant& constant) {
    add(constant.getType());
    if (const auto* integer = dyn_cast<llvm::ConstantInt>(&constant)) add(integer->getValue());
    if (const auto* real = dyn_cast<llvm::ConstantFP>(&constant)) {
      add(real->getValueAPF().bitcastToAPInt());
    }
    if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&constant)) {
      add(data->getRawDataValues());
    }
    if (const auto* expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
      add(expression->getOpcode());
    }
    if (const auto* address = dyn_cast<llvm::GEPOperator>(&constant)) {
      add(address->getSourceElementType());
    }
    for (const Value* operand : constant.operand_values()) add_value(operand);
  }

  void add_instruction(const Instruction& instruction) {
    add(instruction.getOpcode());
    add(instruction.getType());
    add(instruction.getRawSubclassOptionalData());
    const bool skip_numbers = !for_codegen_ && takes_source_position(instruction);
    for (const llvm::Use& operand : instruction.operands()) {
      if (skips_lines_ && may_be_line(operand)) continue;
      if (!skip_numbers || !isa<llvm::ConstantInt>(operand)) add_value(operand);
    }
    add_details(instruction);
    if (for_codegen_) add_hints(instruction);
  }

  void add_details(const Instruction& instruction) {
    if (const auto* compare = dyn_cast<llvm::CmpInst>(&instruction)) {
      add(compare->getPredicate());
    } else if (const auto* address = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      add(address->getSourceElementType());
    } else if (const auto* slot = dyn_cast<llvm::AllocaInst>(&instruction)) {
      add(slot->getAllocatedType());
      add(slot->getAlign().value());
    } else if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
      for (const BasicBlock* block : phi->blocks()) add_value(block);
    } else if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
      for (const int lane : shuffle->getShuffleMask()) add(lane);
    } else if (const auto* extract = dyn_cast<llvm::ExtractValueInst>(&instruction)) {
      for (const unsigned index : extract->indices()) add(index);
    } else if (const auto* insert = dyn_cast<llvm::InsertValueInst>(&instruction)) {
      for (const unsigned index : insert->indices()) add(index);
    } else if (const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
      add(update->getOperation());
    } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction)) {
      for (const auto& option : choice->cases()) add_value(option.getCaseValue());
    } else if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      add(access_alignment(instruction).value());
      add(instruction.isVolatile() + (2 * instruction.isAtomic()));
    }
  }

  void add_hints(const Instruction& instruction) {
    using Context = llvm::LLVMContext;
    for (const unsigned kind : {Context::MD_prof, Context::MD_unpredictable,
                                Context::MD_nontemporal, Context::MD_range}) {
      const llvm::MDNode* node = instruction.getMetadata(kind);
      if (node == nullptr) continue;
      add(kind);
      for (const llvm::MDOperand& operand : node->operands()) {
        if (const auto* number = llvm::mdconst::dyn_extract<llvm::ConstantInt>(operand)) {
          add(number->getValue());
        }
      }
    }
    if (llvm::MDNode* hints = instruction.getMetadata(Context::MD_loop)) {
      const llvm::MDNode* alignment = llvm::findOptionMDForLoopID(hints, "llvm.loop.align");
      if (alignment != nullptr) {
        add(llvm::mdconst::extract<llvm::ConstantInt>(alignment->getOperand(1))->getValue());
      }
    }
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
      add(call->isTailCall());
      add_attributes(call->getAttributes());
    }
  }

  bool for_codegen_;
  bool skips_lines_;
  llvm::DenseMap<const void*, unsigned> numbers_;
};

Hasher operation_hasher(unsigned opcode, const Type* type) {
  Hasher hasher;
  hasher.add(opcode);
  hasher.add(type);
  return hasher;
}

/// One operation, with the argument or global that it reads, writes or calls.
Hash operation_hash(const Instruction& instruction) {
  // A site keeps its name when its code is pinned.
  const std::optional<unsigned> sum = fused_opcode(instruction);
  Hasher hasher = operation_hasher(sum.value_or(instruction.getOpcode()), instruction.getType());
  if (sum) return hasher.result();
  const Value* subject = llvm::getLoadStorePointerOperand(&instruction);
  if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->getIntrinsicID() == llvm::Intrinsic::fma) {
      hasher.add(unpinned_name(*call));
      return hasher.result();
    }
    subject = call->getCalledOperand();
  }
  if (subject == nullptr) return hasher.result();
  subject = llvm::getUnderlyingObject(subject);
  if (const auto* argument = dyn_cast<llvm::Argument>(subject)) hasher.add(argument->getArgNo());
  if (const auto* global = dyn_cast<llvm::GlobalValue>(subject)) hasher.add(stable_name(*global));
  return hasher.result();
}

/// Control flow, casts and address arithmetic are left out: other knobs rewrite those.
bool is_work(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return !intrinsic->isAssumeLikeIntrinsic();
  }
  return isa<llvm::LoadInst, llvm::StoreInst, llvm::CallBase>(instruction) ||
         (instruction.isBinaryOp() && instruction.getOpcode() != Instruction::Add);
}

}  // namespace

Hash hash_text(StringRef text) { return llvm::xxh3_64bits(text); }

std::string to_hex(Hash hash) { return llvm::utohexstr(hash, /*LowerCase=*/true, /*Width=*/16); }

SourceHash source_hash(const Function& function) {
  return {.exact = FunctionHasher(function, Aspect::kSource).result(),
          .without_lines = FunctionHasher(function, Aspect::kSourceWithoutLines).result()};
}

Hash code_hash(const Function& function) {
  return FunctionHasher(function, Aspect::kCodegen).result();
}

Hash shape_hash(const Loop& loop) {
  // A set, so that a loop keeps its name when a loop inside it is unrolled.
  std::set<Hash> operations;
  for (const Instruction* instruction : instructions_in(loop)) {
    if (is_work(*instruction)) operations.insert(operation_hash(*instruction));
    if (fused_opcode(*instruction)) {
      operations.insert(operation_hasher(Instruction::FMul, instruction->getType()).result());
    }
  }
  Hasher hasher;
  hasher.add(loop.getLoopDepth());
  for (const Hash operation : operations) hasher.add(operation);
  return hasher.result();
}

Hash shape_hash(const llvm::SelectInst& select) {
  Hasher hasher;
  hasher.add(select.getType());
  const auto* compare = dyn_cast<llvm::CmpInst>(select.getCondition());
  if (compare == nullptr) return hasher.result();
  hasher.add(compare->getPredicate());
  for (const Value* operand : compare->operand_values()) {
    if (const auto* number = dyn_cast<llvm::ConstantInt>(operand)) hasher.add(number->getValue());
    const auto* source = dyn_cast<Instruction>(operand);
    if (source != nullptr && is_work(*source)) hasher.add(operation_hash(*source));
  }
  return hasher.result();
}

}  // namespace truecost::passes
