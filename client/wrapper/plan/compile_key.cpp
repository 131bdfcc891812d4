#include "client/wrapper/plan/compile_key.h"

#include <charconv>

#include "client/config/config_file.h"
#include "client/config/project_config.h"
#include "client/wrapper/command/code_text.h"
#include "client/wrapper/command/llvm_text.h"
#include "client/wrapper/served/outage.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

bool project_opts_out(const fs::path& source, const Locations& locations) {
  const std::vector<fs::path> files = configs_of_source(source);
  try {
    return !files.empty() && !allows_model(read_config(files.front()));
  } catch (const Error& mistake) {
    if (strict()) throw;
    // It may have meant to.
    warn_once(locations.state, fmt::format("using no cost model: {}", mistake.what()));
    return true;
  }
}

/// Nothing for no model, 0 for the one that is served, or else the job that made it.
std::optional<std::int64_t> chosen_model(const fs::path& source, const Locations& locations) {
  const std::string text = environment_variable("TRUECOST_MODEL");
  if (means_off(text) || (text.empty() && project_opts_out(source, locations))) return std::nullopt;
  if (text.empty() || text == "on" || text == "true" || text == "yes") return 0;
  std::int64_t job = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, job).ptr != end || job < 1) {
    throw Error("TRUECOST_MODEL is '{}'; set it to on, off, or a calibration's job number", text);
  }
  return job;
}

}  // namespace

Compile with_code_digests(Compile compile) {
  if (compile.sources.size() != compile.invocation.sources.size() || compile.command.is_rustc())
    return compile;
  for (std::size_t i = 0; i < compile.sources.size(); ++i) {
    const SourceFile& file = compile.invocation.sources[i];
    if (const auto text = file.path == "-" ? std::nullopt : read_file(file.path))
      compile.sources[i].code_digest =
          digest(without_comments(*text, file.kind == InputKind::kFortran));
  }
  return compile;
}

CompileKey key_of(const Compile& compile, const Locations& locations) {
  CompileKey key{to_valid_utf8(compile.compiler.describe()), compile.invocation.codegen_flags,
                 compile.sources};
  // It was not measured on Rust, and a program with no plan is left to rustc.
  key.without_model = compile.command.is_rustc();
  if (compile.pass_through || compile.sources.empty() || key.without_model) return key;
  const std::optional<std::int64_t> model =
      chosen_model(compile.invocation.sources.front().path, locations);
  key.without_model = !model;
  key.model_version = model.value_or(0);
  return key;
}

}  // namespace truecost::wrapper
