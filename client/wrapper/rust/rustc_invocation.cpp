#include "client/wrapper/rust/rustc_invocation.h"

#include <algorithm>
#include <array>
#include <map>

#include "client/wrapper/command/llvm_text.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr auto kTakeValue = std::to_array<std::string_view>({"-A",
                                                             "-C",
                                                             "-D",
                                                             "-F",
                                                             "-L",
                                                             "-W",
                                                             "-Z",
                                                             "-l",
                                                             "-o",
                                                             "--allow",
                                                             "--cap-lints",
                                                             "--cfg",
                                                             "--check-cfg",
                                                             "--codegen",
                                                             "--color",
                                                             "--crate-name",
                                                             "--crate-type",
                                                             "--deny",
                                                             "--diagnostic-width",
                                                             "--edition",
                                                             "--emit",
                                                             "--error-format",
                                                             "--explain",
                                                             "--extern",
                                                             "--forbid",
                                                             "--force-warn",
                                                             "--json",
                                                             "--out-dir",
                                                             "--print",
                                                             "--remap-path-prefix",
                                                             "--sysroot",
                                                             "--target",
                                                             "--warn"});
/// With one of these, a plan is for other code.
constexpr std::array kCodeOptions = {
    "--crate-name",     "--test",  "--target",          "-Copt-level",       "-Ctarget-cpu",
    "-Ctarget-feature", "-Cpanic", "-Coverflow-checks", "-Cdebug-assertions"};
/// They act in the part of rustc that clang would stand in for, or keep crates apart.
constexpr std::array kObstacles = {"-Z",
                                   "-Ccode-model",
                                   "-Cinstrument-coverage",
                                   "-Cjump-tables",
                                   "-Clinker-flavor",
                                   "-Clinker-plugin-lto",
                                   "-Cllvm-args",
                                   "-Cno-prepopulate-passes",
                                   "-Cno-vectorize-loops",
                                   "-Cno-vectorize-slp",
                                   "-Cpasses",
                                   "-Cprefer-dynamic",
                                   "-Cprofile-generate",
                                   "-Cprofile-use",
                                   "-Crelocation-model",
                                   "-Csoft-float"};

/// Each option's last value, under one spelling. The input is under "".
class RustcOptions {
 public:
  explicit RustcOptions(const Arguments& words) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (!word->starts_with('-') || *word == "-") {
        values_[""] = *word;
        continue;
      }
      const bool is_long = word->starts_with("--");
      const std::size_t end = is_long ? word->find('=') : 2;
      const std::string name = word->substr(0, end);
      std::string value = end < word->size() ? word->substr(end + (is_long ? 1 : 0)) : "";
      if (name == *word && std::ranges::count(kTakeValue, name) > 0 && word + 1 != words.end())
        value = *++word;
      add(name, value);
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::string get(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? values_.at(name) : otherwise;
  }

 private:
  void add(std::string name, std::string value) {
    if (name == "-C" || name == "--codegen") {
      const std::size_t equals = std::min(value.find('='), value.size());
      name = "-C" + value.substr(0, equals);
      std::ranges::replace(name, '_', '-');
      value.erase(0, equals + 1);
    }
    if (name == "-O") {
      values_["-Copt-level"] = "3";
    } else if (name == "-g") {
      values_["-Cdebuginfo"] = "2";
    } else if (name == "--crate-type" || name == "--emit" || name == "-Ctarget-feature") {
      values_[name] += (has(name) && !values_[name].empty() ? "," : "") + value;
    } else {
      values_[name] = std::move(value);
    }
  }

  std::map<std::string, std::string> values_;
};

bool has_obstacle(const RustcOptions& options) {
  const std::string target = options.get("--target", "x86_64-unknown-linux-");
  const std::string linker = fs::path(options.get("-Clinker")).filename();
  const std::string emit = options.get("--emit", "link");
  return std::ranges::any_of(kObstacles, [&](const char* name) { return options.has(name); }) ||
         options.get("-Csplit-debuginfo", "off") != "off" || linker.ends_with("ld") ||
         (emit != "link" && emit != "dep-info,link") ||
         (!target.starts_with("x86_64-unknown-linux-") &&
          !target.starts_with("aarch64-unknown-linux-"));
}

std::optional<PassThrough> reason_to_leave_to_rustc(const RustcOptions& options) {
  const std::string kinds = options.get("--crate-type", "bin");
  if (options.has("--print") || !options.get("").ends_with(".rs")) return PassThrough::kQuery;
  if (options.get("--emit", "link").find("link") == std::string::npos) return PassThrough::kNoCode;
  if (options.get("--crate-name").starts_with("build_script_") || kinds == "proc-macro")
    return PassThrough::kProbe;
  if (kinds != "bin" && kinds != "cdylib") return PassThrough::kRustLibrary;
  if (options.get("-Copt-level", "0") == "0") return PassThrough::kNotOptimized;
  return has_obstacle(options) ? std::optional(PassThrough::kRustOption) : std::nullopt;
}

}  // namespace

Invocation parse_rustc(const Arguments& arguments) {
  const RustcOptions options(arguments);
  Invocation invocation{.pass_through = reason_to_leave_to_rustc(options)};
  invocation.keeps_bitcode =
      invocation.pass_through == PassThrough::kRustLibrary && options.has("-Copt-level");
  if (invocation.pass_through && !compiles_program(*invocation.pass_through)) return invocation;

  const fs::path root = options.get("");
  const std::string stem =
      options.get("--crate-name", root.stem()) + options.get("-Cextra-filename");
  const fs::path folder = options.get("--out-dir");
  const fs::path output = options.get(
      "-o", folder / (options.get("--crate-type") == "cdylib" ? "lib" + stem + ".so" : stem));
  invocation.sources = {{.path = root, .kind = InputKind::kIr}};
  invocation.outputs = {output};
  if (options.get("--emit").find("dep-info") != std::string::npos && !options.has("-o"))
    invocation.dependency_file = folder / (stem + ".d");
  for (const std::string name : kCodeOptions) {
    const std::string value = to_valid_utf8(fs::path(options.get(name)).filename());
    if (!options.has(name)) continue;
    std::string& flag = invocation.codegen_flags.emplace_back(name);
    if (!value.empty()) flag.append("=").append(value);
  }
  const std::string strip = options.get("-Cstrip", "none");
  if (strip == "symbols") {
    invocation.unstripped = arguments;
    invocation.unstripped->emplace_back("-Cstrip=debuginfo");
  }
  if (invocation.pass_through) return invocation;

  const std::string debug_info = options.get("-Cdebuginfo", "0");
  invocation.rust = {.folder = fs::absolute(output).concat(".truecost"),
                     .linker = options.get("-Clinker", "cc"),
                     .has_debug_info = debug_info != "0" && debug_info != "none"};
  // As rustc sets up its code generator. The CPU and its features are in each function.
  invocation.steps = {.options = {"-O" + options.get("-Copt-level"), "-fPIC", "-ffunction-sections",
                                  "-fdata-sections", "-mllvm", "-trap-unreachable",
                                  "-Wno-override-module"}};
  if (options.has("--target"))
    invocation.steps->options.push_back("--target=" + options.get("--target"));
  return invocation;
}

}  // namespace truecost::wrapper
