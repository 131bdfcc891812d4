// Stable rustc loads no plugin. So it is asked to join the code of all crates into one file of
// bitcode and to hand that to its linker. The wrapper stands in for the linker, has clang compile
// the file, and links the object.
#pragma once

#include <span>

#include "client/wrapper/command/compiler_identity.h"
#include "client/wrapper/command/compiler_process.h"
#include "client/wrapper/command/invocation.h"

namespace truecost::wrapper {

/// The clang that compiles for a rustc.
struct RustBackend {
  /// Empty where there is none.
  std::filesystem::path clang;
  CompilerIdentity identity;
  /// Of rustc's own LLVM.
  int llvm_major = 0;

  /// The oldest that can read rustc's bitcode and has a plugin.
  static RustBackend find(const std::filesystem::path& rustc, const std::filesystem::path& cache);
};

/// For a library, so that its code can become part of a tuned program.
inline constexpr const char* kKeepBitcode = "-Cembed-bitcode=yes";

/// What a plan is applied to. It is there once a job has built the program.
std::filesystem::path prepared_code(const RustProgram& program);

/// rustc's options for a program that the backend is to compile with `our_flags`.
Arguments whole_program_options(const Invocation& invocation, const RustBackend& backend,
                                const Arguments& our_flags);
/// The same, where that has been done already.
Arguments whole_program_options(const RustProgram& program, const std::filesystem::path& object);

/// Returns only if `arguments` are not those that rustc gives its linker under such options.
void link_if_whole_program(std::span<const std::string> arguments);

}  // namespace truecost::wrapper
