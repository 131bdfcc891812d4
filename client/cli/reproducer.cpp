#include "client/cli/reproducer.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <set>

#include "client/cli/caller.h"
#include "client/cli/report/wording.h"
#include "models/plan/catalogue.h"
#include "models/plan/equivalents.h"
#include "models/records/compile.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/private_home.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kReadableColumns = 100;
constexpr const char* kScriptStart = R"sh(#!/bin/sh
# Compiles the code twice; see README.txt.
cd "$(dirname "$0")" || exit
: "${{PLUGIN:=$(dirname "$(command -v truecost)")/../lib/truecost/{}}}"
[ -f "$PLUGIN" ] || PLUGIN={}
set -x
)sh";

void write_file(const fs::path& file, const std::string& bytes) {
  if (!(std::ofstream(file) << bytes).flush()) throw Error("cannot write {}", file.string());
}

void run_in(const fs::path& folder, const std::string& command) {
  Command tool{.text = command, .surroundings = own_surroundings()};
  tool.surroundings.directory = folder;
  const Completion done = run_command(tool, {});
  if (!done.succeeded())
    throw Error("`{}` {}: {}", command, done.describe_ending(), printable_end(done.standard_error));
}

/// Without the flags whose work is in the IR already, or that would stop short of machine code.
std::string compiler_command(const Evidence& file) {
  std::string command = file.compiler.starts_with("flang") ? "flang" : "clang";
  command += fmt::format("-{} -w", std::stoi(llvm_version_of(file.compiler)));
  for (const std::string& flag : file.flags) {
    if (flag.starts_with("-flto") || flag.starts_with("-fprofile") || flag.starts_with("-std=") ||
        flag.ends_with('=') || flag.ends_with("=native"))
      continue;
    command += ' ' + shell_word(flag);
  }
  return command;
}

/// Writes the function, or with no symbol the file, as readable IR.
void write_ir(const fs::path& folder, const std::string& stem, const Evidence& file,
              const std::set<std::string>& symbols, const Job& job) {
  if (!file.source.empty()) {
    write_file(folder / (stem + ".c"), file.source);
    const bool native = std::ranges::count_if(file.flags, [](const std::string& flag) {
                          return flag.ends_with("=native");
                        }) > 0;
    const std::string cpu = (job.target.starts_with("x86") ? "-march=" : "-mcpu=") +
                            job.target.substr(job.target.find('-') + 1);
    run_in(folder, fmt::format("{0} {1} -S -emit-llvm -Xclang -disable-llvm-passes {2}.c -o {2}.ll",
                               compiler_command(file), native ? shell_word(cpu) : "", stem));
    return;
  }
  write_file(folder / (stem + "-whole-file.bc"), file.bitcode);
  std::string extract = shell_word(llvm_tool("llvm-extract")) + " --recursive --keep-const-init";
  for (const std::string& symbol : symbols) extract += " --func=" + shell_word(symbol);
  run_in(folder,
         fmt::format(
             "{0} {1}-whole-file.bc > {1}.bc && {2} -strip-debug -S {1}.bc -o {1}.ll && rm {1}.bc",
             symbols.contains("") ? "cat" : extract, stem, shell_word(llvm_tool("opt"))));
}

/// The code may differ from the project's in what is no longer around it, so nothing is pinned.
Plan unpinned(const Plan& pinned, const std::string& unit) {
  Plan plan;
  for (const auto& [pinned_key, value] : pinned) {
    OverrideKey key = pinned_key;
    if (!key.unit.empty() && key.unit != unit) continue;
    if (key.layer != Layer::kModel) key.fingerprint.clear();
    key.unit.clear();
    plan[key] = value;
  }
  return plan;
}

std::string command_line(const fs::path& folder, const Evidence& file, const std::string& stem,
                         const Plan& plan, const std::string& side) {
  std::string flags;
  if (!plan.empty()) {
    write_file(folder / fmt::format("{}-{}.json", stem, side), to_json(PluginPlan{plan}) + '\n');
    flags = fmt::format(
        R"( -fpass-plugin="$PLUGIN" -X{2} -load -X{2} "$PLUGIN" -mllvm -truecost-plan={0}-{1}.json)",
        stem, side, file.compiler.starts_with("flang") ? "flang" : "clang");
  }
  for (const auto& [key, value] : plan) {
    const KnobId knob = key.knob;
    if (!knob->compiler_option.empty())
      flags += ' ' + equivalent_of(key, value, /*is_fortran=*/false).flags;
  }
  return fmt::format("{0}{1} -S {2}.ll -o {2}-{3}.s\n", compiler_command(file), flags, stem, side);
}

}  // namespace

void Reproducer::write(const StoreReader& store, const Job& job, const fs::path& folder) const {
  std::set<std::pair<std::string, std::string>> places = {{unit, symbol}};
  if (symbol.empty()) {
    places.clear();
    for (const auto& [key, value] : plan)
      places.emplace(key.unit, key.counts.empty() ? key.function : "");
  }
  std::map<std::string, std::pair<Evidence, std::set<std::string>>> files;
  for (const auto& [own_unit, own_symbol] : places) {
    // A template's entry names its file, and a kernel's holds its text.
    std::optional<Evidence> file = store.evidence(job.id, own_unit, own_symbol);
    if (!file || file->source.empty())
      file = store.evidence(job.id, file ? file->unit : own_unit, "");
    if (!file || (file->source.empty() && file->bitcode.empty())) {
      throw Error(
          "the store does not hold the code of job {}. It was pruned, or a -D option gave it a "
          "value of the environment; run the job again",
          job.id);
    }
    files.try_emplace(file->unit, *file, std::set<std::string>())
        .first->second.second.insert(own_symbol);
  }
  if (fs::exists(folder) && !fs::is_empty(folder))
    throw Error("{} exists; name another folder with --output", folder.string());
  // It holds the project's code.
  ::umask(S_IRWXG | S_IRWXO);
  fs::create_directories(folder);
  close_to_others(folder);

  std::string commands;
  for (std::size_t number = 0; const auto& [name, entry] : files) {
    const auto& [file, symbols] = entry;
    const std::string stem = files.size() == 1 ? "code" : fmt::format("code{}", ++number);
    write_ir(folder, stem, file, symbols, job);
    Plan settings = unpinned(file.model, name);
    commands += command_line(folder, file, stem, settings, "before");
    settings.merge(unpinned(plan, name));
    commands += command_line(folder, file, stem, settings, "after");
  }
  const fs::path plugin = plugin_path(std::stoi(llvm_version_of(compiler_of(job))));
  write_file(folder / "run.sh",
             fmt::format(kScriptStart, plugin.filename().string(), shell_word(plugin)) + commands);
  fs::permissions(folder / "run.sh", fs::perms::owner_exec, fs::perm_options::add);

  Document readme = story;
  readme.emplace_back(
      Table{"<<", {}, {{"compiler", compiler_of(job)}, {"machine", machine_of(job)}}});
  readme.emplace_back(Heading{"Settings"});
  readme.emplace_back(Verbatim{plan_lines(plan)});
  for (const auto& [key, value] : unpinned(plan, files.begin()->first)) {
    const std::string flags = equivalent_of(key, value, /*is_fortran=*/false).flags;
    if (!flags.empty())
      readme.emplace_back(Paragraph{
          fmt::format("With no plugin, the nearest to {} is: {}", key.knob->name, flags)});
  }
  readme.emplace_back(
      Paragraph{"run.sh compiles the unoptimized IR with LLVM's own decisions and with those "
                "settings. The IR has the function and all that it calls. Where its callers matter "
                "too, compile the whole file's bitcode instead."});
  write_file(folder / "README.txt",
             to_text(readme, {.columns = kReadableColumns}) + '\n' + commands);
}

}  // namespace truecost
