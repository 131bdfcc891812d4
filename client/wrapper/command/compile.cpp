#include "client/wrapper/command/compile.h"

#include <algorithm>
#include <cstdlib>

#include "client/wrapper/command/llvm_text.h"
#include "client/wrapper/rust/rustc_invocation.h"
#include "support/error.h"
#include "support/files.h"
#include "support/locations.h"
#include "support/target.h"

namespace truecost::wrapper {
namespace {

std::optional<PassThrough> reason_to_pass_through(const Compile& compile) {
  const Invocation& invocation = compile.invocation;
  if (disabled()) return PassThrough::kDisabled;
  if (compile.command.is_rustc() && invocation.pass_through) return invocation.pass_through;
  if (invocation.rust && compile.command.backend.clang.empty()) return PassThrough::kNoClangForRust;
  if (!compile.compiler.is_llvm()) return PassThrough::kOtherCompiler;
  if (!compile.compiler.loads_plugin()) return PassThrough::kOtherVersion;
  if (invocation.pass_through) return invocation.pass_through;
  const InputKind foreign =
      compile.compiler.name == "clang" ? InputKind::kFortran : InputKind::kCFamily;
  if (std::ranges::count(invocation.sources, foreign, &SourceFile::kind) > 0) {
    return PassThrough::kOtherLanguage;
  }
  // A pipe could not be read again if the tuned compile failed.
  if (compile.sources.size() < invocation.sources.size()) return PassThrough::kUnreadableSource;
  return std::nullopt;
}

bool is_native_option(const std::string& word) {
  return word == "-march=native" || word == "-mcpu=native" || word == "-mtune=native";
}

/// Takes them out of `flags`, and returns the triple that the last of them names.
std::string take_target_options(Arguments& flags) {
  constexpr std::string_view kJoined = "--target=";
  std::string triple;
  for (auto flag = flags.begin(); flag != flags.end();) {
    const bool separate = *flag == "-target" && flag + 1 != flags.end();
    if (!separate && !flag->starts_with(kJoined)) {
      ++flag;
      continue;
    }
    triple = separate ? flag[1] : flag->substr(kJoined.size());
    flag = flags.erase(flag, flag + (separate ? 2 : 1));
  }
  return triple;
}

/// A cross compile gets the plans that its target made for itself, with no triple.
void drop_own_triple(Arguments& codegen_flags) {
  Arguments rest = codegen_flags;
  const std::string triple = take_target_options(rest);
  if (!triple.empty() && architecture_of(triple) == architecture_of(chosen_target()))
    codegen_flags = std::move(rest);
}

Arguments rustc_with(const CompilerCommand& command, const Arguments& our_flags) {
  Arguments words = command.as_typed();
  const Invocation invocation = command.parse();
  if (invocation.keeps_bitcode && !disabled()) words.emplace_back(kKeepBitcode);
  if (our_flags.empty() || !invocation.rust) return words;
  std::ranges::move(whole_program_options(invocation, command.backend, our_flags),
                    std::back_inserter(words));
  return words;
}

}  // namespace

Invocation CompilerCommand::parse() const {
  return is_rustc() ? parse_rustc(arguments) : Invocation::parse(arguments);
}

void CompilerCommand::aim_at_target() {
  const std::string target = environment_variable(kTargetVariable);
  if (target.empty() || disabled() || is_rustc() || target == host_target()) return;
  Invocation invocation = Invocation::parse(arguments);
  const std::string triple = take_target_options(invocation.codegen_flags);
  if (invocation.is_native() &&
      architecture_of(target) == architecture_of(triple.empty() ? host_target() : triple) &&
      identify_compiler(program.back(), Locations::from_environment().cache).loads_plugin()) {
    native_cpu = cpu_of(target);
  }
}

Arguments CompilerCommand::aimed(Arguments words) const {
  if (native_cpu.empty()) return words;
  Arguments expanded = expand_response_files(words).value_or(words);
  if (std::ranges::count_if(expanded, is_native_option) >
      std::ranges::count_if(words, is_native_option))
    words = std::move(expanded);
  const bool is_x86 = architecture_of(chosen_target()) == "x86_64";
  for (std::string& word : words) {
    if (!is_native_option(word)) continue;
    // Elsewhere, -march names no CPU.
    word = (is_x86 || word == "-mtune=native" ? word.substr(0, word.find('=') + 1) : "-mcpu=") +
           native_cpu;
  }
  return words;
}

Arguments CompilerCommand::as_typed() const {
  Arguments words = program;
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Arguments CompilerCommand::with(const Arguments& our_flags) const {
  if (is_rustc()) return rustc_with(*this, our_flags);
  Arguments words = program;
  words.insert(words.end(), our_flags.begin(), our_flags.end());
  std::ranges::move(aimed(arguments), std::back_inserter(words));
  return words;
}

Compile Compile::examine(CompilerCommand command, Invocation invocation,
                         const std::filesystem::path& cache) {
  Compile compile{.command = std::move(command), .invocation = std::move(invocation)};
  drop_own_triple(compile.invocation.codegen_flags);
  const bool is_rust = compile.command.is_rustc();
  if (is_rust) compile.command.backend = RustBackend::find(compile.command.program.back(), cache);
  compile.compiler = is_rust ? compile.command.backend.identity
                             : identify_compiler(compile.command.program.back(), cache);
  for (const SourceFile& source : compile.invocation.sources) {
    if (source.path == "-") {
      compile.sources.push_back({.unit = "-"});
    } else if (const auto text = read_file(source.path)) {
      compile.sources.push_back(
          {.unit = to_valid_utf8(source.path.filename()),
           // A crate is many files, so what is set for all of it is tied to none.
           .digest = digest(is_rust ? "" : *text),
           .definitions = digest(compile.invocation.definitions).substr(0, 8)});
    }
  }
  compile.pass_through = reason_to_pass_through(compile);
  return compile;
}

std::string Compile::why_passed_through() const {
  if (!pass_through) return "";
  std::string reason(describe(*pass_through));
  const int major = command.backend.llvm_major;
  if (pass_through != PassThrough::kNoClangForRust) return reason;
  if (major > TRUECOST_NEWEST_LLVM)
    return fmt::format("{}, which is {}; use a rustc with LLVM {} or earlier", reason, major,
                       TRUECOST_NEWEST_LLVM);
  const int wanted = std::max(major, TRUECOST_OLDEST_LLVM);
  return fmt::format("{0}; install clang-{1}{2}", reason, wanted,
                     std::filesystem::exists(plugin_path(wanted))
                         ? ""
                         : " and its headers, and build truecost again");
}

Arguments link_flags(const CompilerIdentity& compiler) {
  const std::filesystem::path plugin = compiler.plugin();
  if (!std::filesystem::exists(plugin)) throw Error("{}", describe(PassThrough::kNoPlugin));
  // ThinLTO's cache knows nothing of plugins, but tells links apart by their -mllvm options. This
  // one is idle without -print-changed.
  return {"-Xlinker", "--load-pass-plugin=" + plugin.string(),         "-Xlinker", "-mllvm",
          "-Xlinker", "-dot-cfg-dir=truecost-" + file_identity(plugin)};
}

bool disabled() { return is_switched_on("TRUECOST_DISABLE"); }

bool strict() { return is_switched_on(kStrictVariable); }

}  // namespace truecost::wrapper
