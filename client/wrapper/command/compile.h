// One call of the wrapper: the compiler, what it is asked, and whether that can be tuned.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/wrapper/command/compiler_identity.h"
#include "client/wrapper/command/compiler_process.h"
#include "client/wrapper/command/invocation.h"
#include "client/wrapper/rust/whole_program.h"
#include "models/records/compile.h"
#include "support/locations.h"

namespace truecost::wrapper {

struct CompilerCommand {
  /// The compiler's path, after ccache's if that runs it.
  Arguments program;
  Arguments arguments;
  /// What "native" is to stand for in -march, -mcpu and -mtune. Empty: this machine's CPU.
  std::string native_cpu;

  /// Only for a rustc that makes a program.
  RustBackend backend;

  [[nodiscard]] bool is_rustc() const {
    return std::filesystem::path(program.back()).filename() == "rustc";
  }
  [[nodiscard]] Invocation parse() const;
  /// Sets `native_cpu`, if TRUECOST_TARGET names another CPU that this command can compile for.
  void aim_at_target();
  [[nodiscard]] Arguments aimed(Arguments words) const;
  [[nodiscard]] Arguments as_typed() const;
  /// Ours go first, so that the user's own win and stay clear of -x and "--". For rustc they go to
  /// its backend.
  [[nodiscard]] Arguments with(const Arguments& our_flags = {}) const;
};

struct Compile {
  CompilerCommand command;
  Invocation invocation;
  CompilerIdentity compiler;
  std::vector<Source> sources;
  std::optional<PassThrough> pass_through;

  /// Empty unless it is passed through.
  [[nodiscard]] std::string why_passed_through() const;

  /// Asks the compiler for its version unless `cache` has it, and reads the sources.
  static Compile examine(CompilerCommand command, Invocation invocation,
                         const std::filesystem::path& cache);
};

/// For a link with LTO, whose plans are in the objects. Throws Error when the plugin is missing.
Arguments link_flags(const CompilerIdentity& compiler);

/// The compiler that an outer wrapper ran. It may be a script or ccache's link, which finds a link
/// to us on PATH; we then neither tune twice nor run it again.
inline constexpr const char* kOuterCompilerVariable = "TRUECOST_OUTER_COMPILER";

/// TRUECOST_DISABLE is switched on.
bool disabled();
/// Likewise TRUECOST_STRICT: nothing may stand in for the plan.
bool strict();

}  // namespace truecost::wrapper
