#include "client/wrapper/job/object_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "client/wrapper/plan/plan_flags.h"
#include "models/plan/patch_protocol.h"
#include "proto/marshal/marshal.h"
#include "support/files.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr const char* kObject = "code.o";
constexpr const char* kLogs = "logs";

const char* folder_of(ObjectCache::Form form) {
  constexpr std::array kFolders = {"objects", "shifted", "patchable"};
  return kFolders.at(static_cast<int>(form));
}

fs::path draft_of(const fs::path& path) {
  fs::create_directories(path.parent_path());
  return fmt::format("{}.{}", path.string(), ::getpid());
}

/// Each step leaves some of the user's options unused, which -Werror would not forgive.
Arguments step(const Compile& compile, const Arguments& our_flags, const Arguments& words) {
  Arguments command = {compile.invocation.rust ? compile.command.backend.clang.string()
                                               : compile.command.program.back(),
                       "-Qunused-arguments"};
  command.insert(command.end(), our_flags.begin(), our_flags.end());
  std::ranges::move(compile.command.aimed(words), std::back_inserter(command));
  return command;
}

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

ObjectCache::ObjectCache(fs::path folder, const Compile& compile, const PluginPlan& plan, Form form)
    : folder_(std::move(folder)),
      compile_(compile),
      steps_(compile.invocation.steps.value()),
      form_(form) {
  const std::string command = digest(
      fmt::format("{}\n{}", fs::current_path().string(), fmt::join(compile.command.with(), "\n")));
  dependencies_ = folder_ / "dependencies" / command;
  certificates_ = folder_ / "certificates" / command;
  for (std::size_t i = 0; i < compile.sources.size(); ++i) {
    Part& part = parts_.emplace_back(Part{.compile = compile, .plan = plan});
    const Source& source = compile.sources[i];
    part.compile.sources = {source};
    part.compile.invocation.sources = {compile.invocation.sources[i]};
    std::erase_if(part.plan.overrides, [&](const auto& setting) {
      return !setting.first.unit.empty() && setting.first.unit != source.unit;
    });
    const std::string text = fmt::format("{} {} {}", command, i, source.digest);
    part.bitcode = folder_ / "bitcode" / (digest(text) + (plan.watch.empty() ? ".bc" : ".g.bc"));
    part.entry = folder_ / folder_of(form) / digest(text + to_json(part.plan));
  }
}

WaitStatus ObjectCache::optimize(const Part& part, const fs::path& log_directory,
                                 const Arguments& plugin_options, const Arguments& output) const {
  const SourceFile& source = part.compile.invocation.sources.front();
  // Debug information costs time, and only a watched build's is read.
  const Arguments options =
      joined(steps_.options, {part.plan.watch.empty() ? "-g0" : "-gline-tables-only", "-c"});
  // flang cannot stop before LLVM's passes, and some of its knobs act in the front end.
  const bool has_bitcode = source.kind == InputKind::kCFamily;
  if (has_bitcode && !fs::exists(part.bitcode)) {
    const fs::path draft = draft_of(part.bitcode);
    const WaitStatus status = run(step(compile_, {"-emit-llvm", "-Xclang", "-disable-llvm-passes"},
                                       joined(options, {source.path, "-o", draft})));
    if (!status.succeeded()) return status;
    fs::rename(draft, part.bitcode);
  }
  fs::create_directories(log_directory);
  const Arguments flags = plan_flags(
      part.plan, part.compile, folder_,
      joined(plugin_options, {"-truecost-log=" + log_directory.string(), certificates_option()}));
  const fs::path input = compile_.invocation.rust ? prepared_code(*compile_.invocation.rust)
                         : has_bitcode            ? part.bitcode
                                                  : source.path;
  return run(step(compile_, flags, joined(joined(options, output), {input})));
}

WaitStatus ObjectCache::fill(const Part& part, Arguments plugin_options) const {
  plugin_options.insert(plugin_options.end(), {"-truecost-verify", "-truecost-frames"});
  if (form_ == Form::kShifted) plugin_options.emplace_back("-truecost-shift");
  const fs::path draft = draft_of(part.entry);
  const WaitStatus status = optimize(part, draft / kLogs, plugin_options, {"-o", draft / kObject});
  std::error_code another_was_first;
  if (status.succeeded()) fs::rename(draft, part.entry, another_was_first);
  return status;
}

WaitStatus ObjectCache::fill_and_pause(const fs::path& folder) const {
  for (const Part& part : parts_) {
    const fs::path own = folder / part.entry.filename();
    const fs::path patchable = folder_ / folder_of(Form::kPatchable) / part.entry.filename();
    for (const fs::path& old : {part.entry, patchable}) fs::remove_all(old);
    for (const fs::path& fresh : {own, patchable}) fs::create_directories(fresh);
    const WaitStatus status = fill(part, {"-truecost-pause=" + own.string()});
    if (!status.succeeded()) return status;
    fs::copy(part.entry, patchable, fs::copy_options::recursive);
    if (!fs::is_empty(own)) fs::rename(own / kPatchableObject, patchable / kObject);
  }
  return WaitStatus(0);
}

WaitStatus ObjectCache::fill() const {
  for (const Part& part : parts_) {
    if (!fs::exists(part.entry)) {
      const WaitStatus status = fill(part, {});
      if (!status.succeeded()) return status;
    }
    // The daemon removes the entries that are no longer asked for.
    fs::last_write_time(part.entry, fs::file_time_type::clock::now());
  }
  return WaitStatus(0);
}

WaitStatus ObjectCache::preview(const fs::path& log_directory) const {
  for (const Part& part : parts_) {
    const WaitStatus status =
        optimize(part, log_directory, {"-truecost-preview"}, {"-emit-llvm", "-o", "/dev/null"});
    if (!status.succeeded()) return status;
  }
  return WaitStatus(0);
}

std::optional<WaitStatus> ObjectCache::deliver(const fs::path& log_directory) const {
  const auto is_cached = [](const Part& part) { return fs::exists(part.entry); };
  if (!std::ranges::all_of(parts_, is_cached)) return std::nullopt;
  if (const std::optional<RustProgram>& rust = compile_.invocation.rust) {
    const fs::path& entry = parts_.front().entry;
    fs::copy(entry / kLogs, log_directory, fs::copy_options::recursive);
    return run(joined(compile_.command.with(), whole_program_options(*rust, entry / kObject)));
  }
  if (compile_.invocation.dependency_file && !fs::exists(dependencies_)) return std::nullopt;
  constexpr auto kReplace = fs::copy_options::overwrite_existing;
  if (compile_.invocation.dependency_file)
    fs::copy_file(dependencies_, *compile_.invocation.dependency_file, kReplace);
  Arguments link = steps_.words;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    fs::copy(parts_[i].entry / kLogs, log_directory, kReplace | fs::copy_options::recursive);
    link[steps_.source_words[i]] = parts_[i].entry / kObject;
    if (steps_.links) continue;
    // Not written in place, since ccache may have hard-linked the old object.
    fs::remove(compile_.invocation.outputs.at(i));
    fs::copy_file(parts_[i].entry / kObject, compile_.invocation.outputs[i]);
  }
  return steps_.links ? run(step(compile_, {}, link)) : WaitStatus(0);
}

void ObjectCache::keep_dependency_file() const {
  if (!compile_.invocation.dependency_file) return;
  if (const auto text = read_file(*compile_.invocation.dependency_file))
    write_atomically(dependencies_, *text);
}

void ObjectCache::keep_if_repeated(const fs::path& log_directory) const {
  // flang also writes module files.
  if (steps_.links || parts_.size() != 1 ||
      compile_.invocation.sources.front().kind != InputKind::kCFamily) {
    return;
  }
  const std::optional<std::string> object = read_file(compile_.invocation.outputs.at(0));
  if (!object) return;
  const fs::path& entry = parts_.front().entry;
  const fs::path record = folder_ / "compiled" / entry.filename();
  const std::optional<std::string> earlier = read_file(record);
  if (earlier != digest(*object)) {
    // A second object, as from a generated header, rules the command out for good.
    write_atomically(record, earlier ? "varies" : digest(*object));
    return;
  }
  const fs::path draft = draft_of(entry);
  write_atomically(draft / kObject, *object);
  fs::copy(log_directory, draft / kLogs);
  std::error_code another_was_first;
  fs::rename(draft, entry, another_was_first);
}

}  // namespace truecost::wrapper
