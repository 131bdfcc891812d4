#include "client/wrapper/rust/whole_program.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/files.h"
#include "support/locations.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

// Ours among the linker's arguments are --truecost-NAME=WORD.
constexpr std::string_view kOwnOption = "--truecost-";
using OwnOptions = std::map<std::string, Arguments>;

// In the program's folder.
constexpr const char* kPrepared = "prepared.bc";
constexpr const char* kBacktraceCode = "backtrace.bc";
constexpr const char* kBacktraceObject = "backtrace.o";
constexpr const char* kOrigin = "origin";

std::string for_linker(std::string_view name, const std::string& word) {
  return fmt::format("-Clink-arg={}{}={}", kOwnOption, name, word);
}

Arguments joining_options(const RustProgram& program) {
  // With no passes of rustc's own, the root crate reaches clang as its front end wrote it.
  return {"-Clto=fat",
          kKeepBitcode,
          "-Clinker-plugin-lto",
          "-Cno-prepopulate-passes",
          "-Cpasses=globaldce",
          "-Ccodegen-units=1",
          "-Clinker=" + (program_folder() / "truecost-cc").string(),
          for_linker("linker", program.linker),
          for_linker("folder", program.folder)};
}

/// Empty where `text` has no such line.
std::string value_after(const std::string& text, const std::string& label) {
  const std::size_t start = text.find('\n' + label);
  if (start == std::string::npos) return "";
  const std::string rest = text.substr(start + 1 + label.size());
  return rest.substr(0, rest.find('\n'));
}

/// Empty outside a job.
std::string job_cache() { return environment_variable(kJobCacheVariable); }

/// Only a job has more use for the program's folder.
[[noreturn]] void end_link(const OwnOptions& own, const WaitStatus& status) {
  if (job_cache().empty()) fs::remove_all(own.at("folder").front());
  status.end_likewise();
}

/// rustc hides what a linker that succeeds has printed, such as that a plan is stale.
void run_clang(const OwnOptions& own, const Arguments& our_flags, const Arguments& words) {
  Arguments command = own.at("clang");
  command.insert(command.end(), our_flags.begin(), our_flags.end());
  command.insert(command.end(), words.begin(), words.end());
  const CapturedRun done = run_captured(command, std::chrono::seconds::max());
  const int rustcs = ::open(fmt::format("/proc/{}/fd/2", ::getppid()).c_str(),
                            O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
  ::dprintf(rustcs < 0 ? STDERR_FILENO : rustcs, "%s", done.standard_error.c_str());
  if (!done.status.succeeded()) end_link(own, done.status);
}

/// All builds of a job share the outcome.
void prepare(const OwnOptions& own, const fs::path& joined, const fs::path& folder) {
  const std::string job = job_cache();
  const std::string origin = digest(job + read_file(joined).value_or(""));
  if (!job.empty() && read_file(folder / kOrigin) == origin) return;
  fs::remove_all(folder);
  fs::create_directories(folder);
  run_clang(own, own.at("prepare"),
            {"-O0", "-emit-llvm", "-xir", joined, "-o", folder / kPrepared});
  run_clang(own, {},
            {"-Xclang", "-disable-llvm-passes", folder / kBacktraceCode, "-o",
             folder / kBacktraceObject});
  fs::remove(folder / kBacktraceCode);
  write_atomically(folder / kOrigin, origin);
}

}  // namespace

RustBackend RustBackend::find(const fs::path& rustc, const fs::path& cache) {
  const std::string versions = version_text(rustc, "-vV", cache);
  const CompilerIdentity own{.name = "rustc", .version = value_after(versions, "release: ")};
  const int needed =
      CompilerIdentity{.version = value_after(versions, "LLVM version: ")}.major_version();
  for (int major = std::max(needed, TRUECOST_OLDEST_LLVM); major <= TRUECOST_NEWEST_LLVM; ++major) {
    if (!fs::exists(plugin_path(major))) continue;
    for (const std::string& name :
         {fmt::format("clang-{}", major), std::string("clang"), llvm_tool("clang").string()}) {
      const std::optional<fs::path> clang = find_compiler(name);
      CompilerIdentity identity = clang ? identify_compiler(*clang, cache) : CompilerIdentity();
      if (!clang || identity.major_version() != major) continue;
      identity.front_end = own.describe();
      return {*clang, std::move(identity), needed};
    }
  }
  return {.identity = own, .llvm_major = needed};
}

fs::path prepared_code(const RustProgram& program) { return program.folder / kPrepared; }

Arguments whole_program_options(const Invocation& invocation, const RustBackend& backend,
                                const Arguments& our_flags) {
  const RustProgram& program = invocation.rust.value();
  Arguments options = joining_options(program);
  const auto add = [&](std::string_view name, const Arguments& words) {
    for (const std::string& word : words) options.push_back(for_linker(name, word));
  };
  add("clang", {backend.clang, "-Qunused-arguments", "-c"});
  add("clang", invocation.steps.value().options);
  add("prepare", backend.identity.plugin_flags());
  add("prepare", {"-mllvm", "-truecost-prepare-rust=" + (program.folder / kBacktraceCode).string(),
                  "-mllvm", "-truecost-source=" + invocation.sources.front().path.string()});
  // The standard library comes with it, and it would double the time.
  if (!program.has_debug_info) add("prepare", {"-mllvm", "-truecost-drop-debug-info"});
  add("plan", our_flags);
  return options;
}

Arguments whole_program_options(const RustProgram& program, const fs::path& object) {
  Arguments options = joining_options(program);
  options.push_back(for_linker("object", object));
  return options;
}

void link_if_whole_program(std::span<const std::string> arguments) {
  const auto is_ours = [](const std::string& word) { return word.starts_with(kOwnOption); };
  const auto names_linker = [](const std::string& word) {
    return word.starts_with("--truecost-linker=");
  };
  if (std::ranges::none_of(arguments, names_linker)) return;
  OwnOptions own;
  Arguments link;
  for (const std::string& word : arguments) {
    if (is_ours(word)) {
      const std::size_t equals = word.find('=');
      own[word.substr(kOwnOption.size(), equals - kOwnOption.size())].push_back(
          word.substr(equals + 1));
    } else if (!word.starts_with("-Wl,-plugin-opt")) {
      link.push_back(word);
    }
  }
  const auto is_code = [](const std::string& word) { return word.ends_with(".rcgu.o"); };
  if (std::ranges::count_if(link, is_code) != 1)
    throw Error("rustc did not join the program's crates into one file");
  const auto code = std::ranges::find_if(link, is_code);
  const fs::path folder = own["folder"].at(0);
  if (own.contains("object")) {
    *code = own["object"].front();
  } else {
    prepare(own, *code, folder);
    run_clang(own, own["plan"], {folder / kPrepared, "-o", *code});
  }
  link.insert(code + 1, folder / kBacktraceObject);
  // Before the folder of rustc's own lld.
  if (const std::string links = environment_variable(kJobLinksVariable); !links.empty())
    link.insert(link.begin(), "-B" + links);
  link.insert(link.begin(), own["linker"].at(0));
  end_link(own, run(link));
}

}  // namespace truecost::wrapper
