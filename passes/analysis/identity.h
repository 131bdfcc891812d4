// Hashes that name code. None depends on debug information, value names or a file's path.
#pragma once

#include <cstdint>
#include <string>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

using Hash = std::uint64_t;

/// Without what ThinLTO adds to a local symbol, which changes with all else in its file.
inline StringRef unpromoted(StringRef symbol) { return symbol.split(".llvm.").first; }

Hash hash_text(StringRef text);
std::string to_hex(Hash hash);

/// Of a function's body as the front end wrote it.
struct SourceHash {
  /// Less the file names and line numbers that assertions and run-time libraries are handed.
  Hash exact = 0;
  /// Less any argument that may be a line number, too.
  Hash without_lines = 0;
};
SourceHash source_hash(const Function& function);

/// All in a function that the code generator acts on.
Hash code_hash(const Function& function);

/// What a loop or select does and to which data, whatever surrounds it. Sites are named by this,
/// because marking them in the IR could itself change the code.
Hash shape_hash(const Loop& loop);
Hash shape_hash(const llvm::SelectInst& select);

}  // namespace truecost::passes
