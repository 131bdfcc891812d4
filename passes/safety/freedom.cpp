#include "passes/safety/freedom.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include <array>

#include "models/plan/knobs.h"
#include "passes/analysis/isa.h"
#include "passes/analysis/loops.h"
#include "passes/compat/llvm_options.h"
#include "passes/compat/renamed.h"
#include "passes/compat/rust.h"
#include "passes/safety/real_range.h"

namespace truecost::passes {
namespace {

namespace intrinsic = llvm::Intrinsic;

/// By name, since not every version of LLVM has them all.
bool is_among(ArrayRef<std::string_view> names, intrinsic::ID id) {
  return llvm::is_contained(
      names, std::string_view(intrinsic::getBaseName(id).drop_front(std::strlen("llvm."))));
}

// IEEE 754 or C gives each of these one result, or it only moves values.
constexpr auto kExactIntrinsics = std::to_array<std::string_view>({"arithmetic.fence",
                                                                   "ceil",
                                                                   "copysign",
                                                                   "fabs",
                                                                   "fake.use",
                                                                   "floor",
                                                                   "fma",
                                                                   "fptosi.sat",
                                                                   "fptoui.sat",
                                                                   "frexp",
                                                                   "is.fpclass",
                                                                   "ldexp",
                                                                   "llrint",
                                                                   "llround",
                                                                   "lrint",
                                                                   "lround",
                                                                   "masked.compressstore",
                                                                   "masked.expandload",
                                                                   "masked.gather",
                                                                   "masked.load",
                                                                   "masked.scatter",
                                                                   "masked.store",
                                                                   "matrix.column.major.load",
                                                                   "matrix.column.major.store",
                                                                   "matrix.transpose",
                                                                   "maximum",
                                                                   "maximumnum",
                                                                   "minimum",
                                                                   "minimumnum",
                                                                   "modf",
                                                                   "nearbyint",
                                                                   "rint",
                                                                   "round",
                                                                   "roundeven",
                                                                   "sqrt",
                                                                   "trunc",
                                                                   "vector.extract",
                                                                   "vector.insert",
                                                                   "vector.reduce.fadd",
                                                                   "vector.reduce.fmul",
                                                                   "vector.reverse"});

// Each becomes a call of the library, or for powi the products that the library would compute.
constexpr auto kSealableIntrinsics = std::to_array<std::string_view>(
    {"acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "log", "log10", "log2",
     "pow", "powi", "sin", "sinh", "tan", "tanh"});

// With their float and long double forms.
constexpr std::array<StringLiteral, 25> kExactFunctions = {
    "atof",      "ceil",      "copysign", "fabs", "fdim",  "floor",  "fmod",
    "frexp",     "ilogb",     "ldexp",    "logb", "modf",  "nan",    "nearbyint",
    "nextafter", "remainder", "remquo",   "rint", "round", "scalbn", "sqrt",
    "strtod",    "strtof",    "strtold",  "trunc"};

constexpr std::array<StringLiteral, 17> kEnvironmentFunctions = {"fesetround",
                                                                 "fesetenv",
                                                                 "fesetmode",
                                                                 "feupdateenv",
                                                                 "feenableexcept",
                                                                 "fetestexcept",
                                                                 "fegetexceptflag",
                                                                 "llvm.set.rounding",
                                                                 "llvm.set.fpenv",
                                                                 "llvm.set.fpmode",
                                                                 "llvm.x86.sse.ldmxcsr",
                                                                 "llvm.x86.sse.stmxcsr",
                                                                 "llvm.aarch64.set.fpcr",
                                                                 "llvm.aarch64.get.fpsr",
                                                                 "llvm.write_register",
                                                                 "llvm.experimental.constrained.",
                                                                 "_FortranASetUnderflowMode"};
constexpr std::array<StringLiteral, 4> kEnvironmentAssembly = {"mxcsr", "fldcw", "fpcr", "fpsr"};

bool is_real(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }

bool touches_reals(const Instruction& instruction) {
  return is_real(&instruction) || llvm::any_of(instruction.operand_values(), is_real);
}

bool only_moves(const Instruction& instruction) {
  return !isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst, llvm::CallBase>(instruction) ||
         isa<llvm::BitCastInst>(instruction);
}

/// Others are computed in a wider type, and need not be rounded after each operation.
bool is_ieee(const Type& type) {
  const Type* lane = type.getScalarType();
  return lane->isFloatTy() || lane->isDoubleTy() || lane->isX86_FP80Ty() || lane->isFP128Ty();
}

bool is_environment_assembly(const Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || !call->isInlineAsm()) return false;
  const StringRef text = llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
  return llvm::any_of(kEnvironmentAssembly,
                      [&](StringRef word) { return text.contains_insensitive(word); });
}

bool touches_environment(const Function& function) {
  if (!function.isDeclaration()) {
    return function.getDenormalMode(llvm::APFloat::IEEEsingle()) != llvm::DenormalMode::getIEEE() ||
           llvm::any_of(llvm::instructions(function), is_environment_assembly);
  }
  return llvm::any_of(kEnvironmentFunctions,
                      [&](StringRef name) { return function.getName().starts_with(name); });
}

bool has_fast_math(const Instruction& instruction) {
  if (!isa<llvm::FPMathOperator>(instruction)) return false;
  llvm::FastMathFlags flags = instruction.getFastMathFlags();
  flags.setAllowContract(false);
  return flags.any();
}

bool has_fast_math(const Function& function) {
  return llvm::any_of(
      std::array{"no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"},
      [&](const char* name) { return function.getFnAttribute(name).getValueAsBool(); });
}

/// Either zero may come back from +0 and -0, and which one depends on the operands' order.
bool cannot_meet_both_zeros(const llvm::CallBase& call) {
  return llvm::any_of(call.args(), [](const Value* operand) {
    const llvm::APFloat* bound = nullptr;
    return llvm::PatternMatch::match(operand, llvm::PatternMatch::m_APFloat(bound)) &&
           bound->isFiniteNonZero();
  });
}

/// Fused or not, it then gives the same.
bool has_exact_product(const llvm::CallBase& call) {
  using llvm::PatternMatch::m_APFloat;
  using llvm::PatternMatch::match;
  const llvm::APFloat* left = nullptr;
  const llvm::APFloat* right = nullptr;
  if (!match(call.getArgOperand(0), m_APFloat(left)) ||
      !match(call.getArgOperand(1), m_APFloat(right))) {
    return false;
  }
  llvm::APFloat product = *left;
  return product.multiply(*right, llvm::RoundingMode::NearestTiesToEven) == llvm::APFloat::opOK;
}

bool is_exact_function(StringRef name) {
  return llvm::is_contained(kExactFunctions, name) ||
         ((name.ends_with("f") || name.ends_with("l")) &&
          llvm::is_contained(kExactFunctions, name.drop_back()));
}

/// A division by a power of two becomes a product, and a multiply-add may become a product or a
/// sum.
bool may_become(const Instruction& instruction, ArrayRef<unsigned> opcodes, intrinsic::ID other) {
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return llvm::is_contained(opcodes, instruction.getOpcode());
  const intrinsic::ID id = call->getIntrinsicID();
  return id == other || id == intrinsic::fma || id == intrinsic::fmuladd;
}

/// A size that only a fortified function is given changes nothing in a correct program.
bool asks_size(const llvm::IntrinsicInst& call) {
  if (call.getIntrinsicID() != intrinsic::objectsize) return false;
  return !llvm::all_of(call.users(), [](const llvm::User* user) {
    const auto* check = dyn_cast<llvm::CallBase>(user);
    return check != nullptr && check->getCalledOperand()->getName().ends_with("_chk");
  });
}

bool is_open_narrow_conversion(const Instruction& instruction) {
  return isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) &&
         instruction.getType()->getScalarSizeInBits() < 32 && !converts_in_range(instruction);
}

/// A request to vectorize lets LLVM reorder sums, in an order that follows from the costs.
bool asks_for_reordering(const Instruction& instruction) {
  llvm::MDNode* hints = instruction.getMetadata(llvm::LLVMContext::MD_loop);
  if (hints == nullptr) return false;
  const auto number = [&](StringRef name) -> std::uint64_t {
    const llvm::MDNode* hint = llvm::findOptionMDForLoopID(hints, name);
    if (hint == nullptr) return 0;
    if (hint->getNumOperands() < 2) return 1;
    return llvm::mdconst::extract<llvm::ConstantInt>(hint->getOperand(1))->getZExtValue();
  };
  return number("llvm.loop.vectorize.enable") != 0 || number("llvm.loop.vectorize.width") > 1;
}

}  // namespace

Freedom& Freedom::operator|=(const Freedom& other) {
  for (const auto field :
       {&Freedom::pinnable, &Freedom::unpinnable, &Freedom::fusable_product, &Freedom::fusable_sum,
        &Freedom::depends_on_caller, &Freedom::asks_optimizer, &Freedom::asks_size,
        &Freedom::arithmetic, &Freedom::excess_precision}) {
    this->*field |= other.*field;
  }
  return *this;
}

Arithmetic::Arithmetic(const Module& module, bool fuses_freely)
    : fuses_freely_(fuses_freely),
      is_rust_(is_rust(module)),
      x86_(triple_of(module).isX86()),
      aarch64_(triple_of(module).isAArch64()),
      uses_environment_(llvm::any_of(module, touches_environment)) {
  for (const Function& function : module) {
    some_have_fma_ |= !function.isDeclaration() && features_of(function).fma;
    points_to_library_ |= function.isDeclarationForLinker() &&
                          function.getReturnType()->isFloatingPointTy() &&
                          function.hasAddressTaken() && !is_exact_function(function.getName());
  }
}

Arithmetic::Features Arithmetic::features_of(const Function& function) {
  if (!x86_) return {.fma = true};
  const auto [known, is_new] =
      features_.try_emplace({function.getFnAttribute("target-cpu").getRawPointer(),
                             function.getFnAttribute("target-features").getRawPointer()});
  if (is_new) {
    known->second = {.fma = has_x86_feature(function, "+fma") || has_x86_feature(function, "+fma4"),
                     .x87 = !triple_of(*function.getParent()).isArch64Bit() &&
                            !has_x86_feature(function, "+sse2")};
  }
  return known->second;
}

bool Arithmetic::converts_alike(unsigned opcode, const Type& from, const Type& to) const {
  const unsigned bits = to.getScalarSizeInBits();
  if (aarch64_) return bits >= from.getScalarSizeInBits();
  return x86_ && opcode == Instruction::FPToSI && bits >= 32;
}

// In Rust only the standard library can ask, and only to choose between ways to one result.
bool Arithmetic::asks_whether_constant(const Instruction& instruction) const {
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return !is_rust_ && call != nullptr && call->getIntrinsicID() == intrinsic::is_constant;
}

bool Arithmetic::may_contract(const Instruction& instruction) const {
  return some_have_fma_ && isa<llvm::FPMathOperator>(instruction) &&
         (fuses_freely_ || instruction.hasAllowContract());
}

Pin Arithmetic::pin_for_multiply_add(const llvm::CallBase& call) {
  if (!x86_ && !aarch64_) return Pin::kNone;
  if (has_exact_product(call)) return Pin::kExact;
  const Type* lane = call.getType()->getScalarType();
  // LLVM's optimizer fuses one only by folding it, and otherwise keeps it or rounds its product.
  return features_of(*call.getFunction()).fma && (lane->isFloatTy() || lane->isDoubleTy())
             ? Pin::kFuse
             : Pin::kSeal;
}

Pin Arithmetic::pin_for_call(const llvm::CallBase& call, const llvm::TargetLibraryInfo& library) {
  const Function* callee = call.getCalledFunction();
  // A plan could make the call direct, and LLVM would fold it before any pin is on.
  if (callee == nullptr)
    return points_to_library_ && !call.isInlineAsm() ? Pin::kNone : Pin::kExact;
  if (callee->isTargetIntrinsic()) return Pin::kExact;
  if (library.isFunctionVectorizable(callee->getName()) ||
      call.hasFnAttr("vector-function-abi-variant") ||
      llvm::any_of(callee->getAttributes().getFnAttrs(), [](const llvm::Attribute& attribute) {
        return attribute.isStringAttribute() && attribute.getKindAsString().starts_with("_ZGV");
      })) {
    return Pin::kNone;
  }
  const intrinsic::ID id = callee->getIntrinsicID();
  if (id == intrinsic::not_intrinsic) {
    llvm::LibFunc known{};
    return call.isNoBuiltin() || callee->isVarArg() || !library.getLibFunc(*callee, known) ||
                   is_exact_function(callee->getName())
               ? Pin::kExact
               : Pin::kSeal;
  }
  if (id == intrinsic::fmuladd) return pin_for_multiply_add(call);
  if (is_among(kSealableIntrinsics, id)) return Pin::kSeal;
  const bool exact =
      is_among(kExactIntrinsics, id) ||
      ((id == intrinsic::minnum || id == intrinsic::maxnum) && cannot_meet_both_zeros(call)) ||
      (id == intrinsic::matrix_multiply && !may_contract(call) && !call.hasAllowContract() &&
       !user_gave("matrix-allow-contract") && !user_gave(knob::kMatrixLoops.llvm_option));
  return exact ? Pin::kExact : Pin::kNone;
}

Pin Arithmetic::pin_for(const Instruction& instruction, const llvm::TargetLibraryInfo& library) {
  if (asks_whether_constant(instruction)) return Pin::kDenyConstant;
  if (!touches_reals(instruction)) return Pin::kExact;
  if (has_fast_math(instruction)) return Pin::kNone;
  if (only_moves(instruction)) return Pin::kExact;
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  const bool computes = call == nullptr || isa<llvm::IntrinsicInst>(call);
  if (computes && is_real(&instruction) && !is_ieee(*instruction.getType())) return Pin::kNone;
  if (call != nullptr) return pin_for_call(*call, library);
  if (!isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) return Pin::kExact;
  const Type& to = *instruction.getType();
  if (converts_alike(instruction.getOpcode(), *instruction.getOperand(0)->getType(), to) ||
      converts_in_range(instruction)) {
    return Pin::kExact;
  }
  return to.isVectorTy() ? Pin::kNone : Pin::kKeepScalar;
}

Freedom Arithmetic::freedom_of(Function& function, llvm::FunctionAnalysisManager& analyses) {
  const auto& library = analyses.getResult<llvm::TargetLibraryAnalysis>(function);
  const Features features = features_of(function);
  Freedom found;
  bool reorders = user_gave("force-vector-width");
  bool sine = false;
  bool cosine = false;
  for (const Instruction& instruction : llvm::instructions(function)) {
    reorders |= instruction.isTerminator() && asks_for_reordering(instruction);
    if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      found.asks_size |= asks_size(*call);
      found.asks_optimizer |= found.asks_size || asks_whether_constant(*call);
      sine |= call->getIntrinsicID() == intrinsic::sin;
      cosine |= call->getIntrinsicID() == intrinsic::cos;
      found.depends_on_caller |=
          call->getIntrinsicID() == intrinsic::fmuladd && some_have_fma_ && !features.fma;
    }
    if (!touches_reals(instruction)) continue;
    const Pin pin = pin_for(instruction, library);
    found.unpinnable |= pin == Pin::kNone;
    found.pinnable |= pin != Pin::kNone && pin != Pin::kExact;
    found.arithmetic |= !only_moves(instruction);
    if (!may_contract(instruction)) continue;
    found.fusable_product |=
        may_become(instruction, {Instruction::FMul, Instruction::FDiv}, intrinsic::powi);
    found.fusable_sum |= may_become(instruction, {Instruction::FAdd, Instruction::FSub},
                                    intrinsic::vector_reduce_fadd);
  }
  found.excess_precision = found.arithmetic && features.x87;
  // A sine and a cosine in one block become a call of sincos, which may round otherwise.
  found.depends_on_caller |= sine || cosine;
  found.unpinnable |=
      found.excess_precision || (sine && cosine) ||
      (found.arithmetic && (reorders || uses_environment_ || has_fast_math(function)));
  return found;
}

bool trusts_narrow_conversion(const Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const Instruction& instruction) {
    return is_open_narrow_conversion(instruction) &&
           !llvm::all_of(instruction.users(), llvm::IsaPred<llvm::StoreInst>);
  });
}

void widen_narrow_conversions(Function& function) {
  for (Instruction& conversion : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!is_open_narrow_conversion(conversion)) continue;
    llvm::IRBuilder<> builder(&conversion);
    Type* narrow = conversion.getType();
    // x86 has only the signed one, and AArch64 saturates by the source's sign.
    const auto opcode = triple_of(*function.getParent()).isX86()
                            ? Instruction::FPToSI
                            : llvm::cast<llvm::CastInst>(conversion).getOpcode();
    conversion.replaceAllUsesWith(builder.CreateTrunc(
        builder.CreateCast(opcode, conversion.getOperand(0), narrow->getWithNewBitWidth(32)),
        narrow));
    conversion.eraseFromParent();
  }
}

bool carries_strict_arithmetic(const Loop& loop) {
  const auto carries_real = [](const Loop* inner) {
    return llvm::any_of(inner->getHeader()->phis(), [](const auto& phi) { return is_real(&phi); });
  };
  const auto is_strict = [](const Instruction* instruction) {
    return isa<llvm::FPMathOperator>(instruction) && !isa<llvm::PHINode>(instruction) &&
           !instruction->hasAllowReassoc();
  };
  return llvm::any_of(loop.getLoopsInPreorder(), carries_real) &&
         llvm::any_of(instructions_in(loop), is_strict);
}

}  // namespace truecost::passes
