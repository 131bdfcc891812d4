#include "daemon/binary/disassembly.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <map>
#include <mutex>

#include "daemon/binary/elf_file.h"
#include "support/printable.h"

namespace truecost {
namespace {

const llvm::Target* find_target(const llvm::Triple& triple) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
  });
  std::string error;
  return llvm::TargetRegistry::lookupTarget(triple, error);
}

class FunctionNames {
 public:
  FunctionNames(const std::filesystem::path& image, const ElfFile& file,
                const llvm::MCSubtargetInfo& cpu)
      : image_(image), file_(file) {
    for (const llvm::object::ELFPltEntry& stub : file.object().getPltEntries(cpu)) {
      if (!stub.Symbol) continue;
      const llvm::object::SymbolRef symbol(*stub.Symbol, &file.object());
      stubs_[stub.Address] = file.value(symbol.getName()).str() + "@plt";
    }
  }

  [[nodiscard]] std::string at(std::uint64_t address) const {
    if (stubs_.contains(address)) return stubs_.at(address);
    const std::vector aliases = image_.functions_at(file_.offset_of(address).value_or(0));
    return aliases.empty() ? "" : aliases.back()->name;
  }

 private:
  BinaryImage image_;
  const ElfFile& file_;
  std::map<std::uint64_t, std::string> stubs_;
};

/// It changes with the size of all other code, so two builds would differ in it.
void hide_displacement(llvm::MCInst& instruction, llvm::MCContext& context) {
  // An x86 address is a base, a scale, an index and a displacement.
  constexpr unsigned kAfterBase = 3;
  for (unsigned index = 0; index + kAfterBase < instruction.size(); ++index) {
    const llvm::MCOperand& base = instruction.getOperand(index);
    if (base.isReg() && context.getRegisterInfo()->getName(base.getReg()) == std::string("RIP")) {
      instruction.getOperand(index + kAfterBase) = llvm::MCOperand::createExpr(
          llvm::MCSymbolRefExpr::create(context.getOrCreateSymbol("data"), context));
    }
  }
}

std::string in_columns(llvm::StringRef printed, bool without_last_operand) {
  const auto [name, rest] = llvm::getToken(printed);
  llvm::StringRef operands = rest.trim();
  if (operands.empty()) return name.str();
  if (without_last_operand) operands = operands.take_front(operands.rfind(' ') + 1);
  return fmt::format("{:<11} {}", name.str(), operands.str());
}

}  // namespace

std::vector<Instruction> disassemble(const std::filesystem::path& image, const Symbol& function) {
  using std::unique_ptr;
  const ElfFile file(image);
  const llvm::Triple triple = file.object().makeTriple();
  const llvm::Target* target = find_target(triple);
  if (target == nullptr) return {};
  const unique_ptr<llvm::MCRegisterInfo> registers(target->createMCRegInfo(triple));
  const unique_ptr<llvm::MCAsmInfo> syntax(target->createMCAsmInfo(*registers, triple, {}));
  const unique_ptr<llvm::MCInstrInfo> opcodes(target->createMCInstrInfo());
  const unique_ptr<llvm::MCSubtargetInfo> cpu(
      target->createMCSubtargetInfo(triple, "", triple.isAArch64() ? "+all" : ""));
  llvm::MCContext context(triple, syntax.get(), registers.get(), cpu.get());
  const unique_ptr<llvm::MCDisassembler> decoder(target->createMCDisassembler(*cpu, context));
  const unique_ptr<llvm::MCInstrAnalysis> analysis(target->createMCInstrAnalysis(opcodes.get()));
  const unique_ptr<llvm::MCInstPrinter> printer(
      target->createMCInstPrinter(triple, /*SyntaxVariant=*/0, *syntax, *opcodes, *registers));
  printer->setPrintImmHex(true);

  const FunctionNames names(image, file, *cpu);
  const llvm::ArrayRef bytes = llvm::arrayRefFromStringRef(
      file.object().getData().substr(function.file_offset, function.size));
  std::vector<Instruction> code;
  for (std::uint64_t at = 0, size = 0; at < bytes.size(); at += std::max<std::uint64_t>(size, 1)) {
    Instruction& added = code.emplace_back(Instruction{function.address + at, "<unknown>"});
    llvm::MCInst decoded;
    if (!decoder->getInstruction(decoded, size, bytes.slice(at), added.address, llvm::nulls()))
      continue;
    std::uint64_t to = 0;
    const bool is_relative = analysis->evaluateBranch(decoded, added.address, size, to);
    hide_displacement(decoded, context);
    std::string printed;
    llvm::raw_string_ostream out(printed);
    printer->printInst(&decoded, added.address, "", *cpu, out);
    added.text = in_columns(printed, is_relative);
    if (!is_relative) continue;
    if (analysis->isBranch(decoded) || analysis->isCall(decoded)) {
      added.target = to;
      added.callee = printable(names.at(to));
    } else {
      added.text += "data";
    }
  }
  return code;
}

}  // namespace truecost
