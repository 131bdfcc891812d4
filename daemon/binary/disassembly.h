// Decodes the machine code of one function.
#pragma once

#include <optional>

#include "daemon/binary/binary_image.h"

namespace truecost {

struct Instruction {
  std::uint64_t address = 0;
  /// Without its target, which would come last, and with "data" for the address of data.
  std::string text;
  /// The address that it branches to, and the function there, if any.
  std::optional<std::uint64_t> target;
  std::string callee;
};

/// Empty unless the image is for x86-64 or AArch64. Throws Error unless it is an ELF file.
std::vector<Instruction> disassemble(const std::filesystem::path& image, const Symbol& function);

}  // namespace truecost
