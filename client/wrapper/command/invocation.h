// What a compiler's command line asks for.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/wrapper/command/option_table.h"
#include "client/wrapper/command/pass_through.h"

namespace truecost::wrapper {

struct SourceFile {
  /// "-" for standard input.
  std::filesystem::path path;
  InputKind kind = InputKind::kCFamily;
};

/// What is needed to compile each source by itself, and then do the rest of the command.
struct SeparateSteps {
  /// All arguments, with response files expanded, and where the sources are among them.
  std::vector<std::string> words;
  std::vector<std::size_t> source_words;
  /// The options that name no output.
  std::vector<std::string> options;
  bool links = true;
};

/// What it takes for clang to optimize a Rust program; see rust/whole_program.h.
struct RustProgram {
  /// Holds the code of all its crates while it is compiled, and for as long as a job lasts.
  std::filesystem::path folder;
  std::string linker;
  bool has_debug_info = false;
};

struct Invocation {
  /// Set where the arguments alone rule out tuning.
  std::optional<PassThrough> pass_through;
  std::vector<SourceFile> sources;
  /// The objects or the program, as named or by the compiler's default.
  std::vector<std::filesystem::path> outputs;
  std::vector<std::string> codegen_flags;
  /// The -D and -U options, a line each.
  std::string definitions;
  /// The names, without dashes or value, that the user gave to -mllvm and -mmlir.
  std::set<std::string> llvm_options;
  /// The assembler runs as a step of its own, where it is given -mllvm but no plugin.
  bool runs_assembler = false;
  /// It links with lld and -flto. Such a command is tuned even if it has no source.
  bool optimizes_in_link = false;
  bool has_profile = false;
  /// The rules for Make that the compiler writes beside its work.
  std::optional<std::filesystem::path> dependency_file;
  /// The arguments without those that strip the program; set only if there are any.
  std::optional<std::vector<std::string>> unstripped;
  /// Not stripping. Unset where the command is too unusual to take apart.
  std::optional<SeparateSteps> steps;

  /// Then `steps` has the options for clang.
  std::optional<RustProgram> rust;
  /// A Rust library whose code may become part of a tuned program.
  bool keeps_bitcode = false;

  /// `arguments` are those after the compiler's name.
  static Invocation parse(const std::vector<std::string>& arguments);

  [[nodiscard]] bool reads_standard_input() const;
  /// Its code depends on the CPU that compiles it.
  [[nodiscard]] bool is_native() const;
};

/// "unroll-count" for "--unroll-count=4".
std::string llvm_option_name(std::string_view option);

}  // namespace truecost::wrapper
