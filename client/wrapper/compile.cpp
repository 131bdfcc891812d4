#include "client/wrapper/compile.h"

#include <algorithm>
#include <cstdlib>

#include "client/wrapper/files.h"
#include "client/wrapper/llvm_text.h"
#include "models/error.h"
#include "proto/locations.h"

namespace truecost::wrapper {
namespace {

std::optional<PassThrough> reason_to_pass_through(const Compile& compile) {
  const Invocation& invocation = compile.invocation;
  if (disabled()) return PassThrough::kDisabled;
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

bool is_on(const char* variable) {
  const std::string value = environment_variable(variable);
  return !value.empty() && value != "0";
}

}  // namespace

Arguments CompilerCommand::with(const Arguments& our_flags) const {
  Arguments words = program;
  words.insert(words.end(), our_flags.begin(), our_flags.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Compile Compile::examine(CompilerCommand command, Invocation invocation,
                         const std::filesystem::path& cache) {
  Compile compile{.command = std::move(command), .invocation = std::move(invocation)};
  compile.compiler = identify_compiler(compile.command.program.back(), cache);
  for (const SourceFile& source : compile.invocation.sources) {
    if (source.path == "-") {
      compile.sources.push_back({.unit = "-"});
    } else if (const auto text = read_file(source.path)) {
      compile.sources.push_back(
          {.unit = to_valid_utf8(source.path.filename()), .digest = digest(*text)});
    }
  }
  compile.pass_through = reason_to_pass_through(compile);
  return compile;
}

Arguments link_flags() {
  if (!std::filesystem::exists(plugin_path())) throw Error("{}", describe(PassThrough::kNoPlugin));
  return {"-Xlinker", "--load-pass-plugin=" + plugin_path().string()};
}

bool disabled() { return is_on("TRUECOST_DISABLE"); }

bool strict() { return is_on("TRUECOST_STRICT"); }

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace truecost::wrapper
