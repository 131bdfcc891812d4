#include "client/wrapper/command/compiler_identity.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include "client/wrapper/command/compiler_process.h"
#include "support/error.h"
#include "support/files.h"
#include "support/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kVersionCpuLimit{10};

std::string resolved_name(const fs::path& program) {
  std::error_code error;
  return fs::canonical(program, error).filename();
}

bool is_compiler(const fs::path& file) {
  std::error_code error;
  return ::access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file, error) &&
         resolved_name(file) != "truecost-cc";
}

/// False for the likes of mpicc and ccache's links, whose file stays the same when the compiler
/// behind them changes.
bool answers_for_itself(const fs::path& compiler) {
  constexpr std::array kNames = {"clang", "flang", "gcc", "g++", "gfortran", "rustc"};
  const std::string name = resolved_name(compiler);
  return std::ranges::any_of(
      kNames, [&](const char* part) { return name.find(part) != std::string::npos; });
}

std::string version_at(const std::string& line, std::size_t start) {
  return line.substr(start, line.find_first_not_of("0123456789.", start) - start);
}

}  // namespace

CompilerIdentity CompilerIdentity::parse(const std::string& banner) {
  const std::string line = banner.substr(0, banner.find('\n'));
  for (const std::string name : {"clang", "flang", "flang-new"}) {
    const std::string lead = name + " version ";
    if (const std::size_t at = line.find(lead); at != std::string::npos) {
      return {.name = name.substr(0, name.find('-')),
              .version = version_at(line, at + lead.size())};
    }
  }
  // GNU's form: "gcc (Debian 12.2.0-14) 12.2.0".
  const std::size_t close = line.find(") ");
  return {.name = line.empty() ? "an unknown compiler" : line.substr(0, line.find(" (")),
          .version = close == std::string::npos ? "" : version_at(line, close + 2)};
}

bool CompilerIdentity::loads_plugin() const {
  return is_llvm() && major_version() >= TRUECOST_OLDEST_LLVM &&
         major_version() <= TRUECOST_NEWEST_LLVM;
}

fs::path CompilerIdentity::plugin() const { return plugin_path(major_version()); }

// Some versions read -mllvm before they load a plugin of passes.
std::vector<std::string> CompilerIdentity::plugin_flags() const {
  return {"-fpass-plugin=" + plugin().string(), "-X" + name, "-load", "-X" + name, plugin()};
}

std::string CompilerIdentity::describe() const {
  return (front_end.empty() ? "" : front_end + " with ") + name +
         (version.empty() ? "" : " " + version);
}

std::optional<fs::path> find_compiler(const std::string& name, const fs::path& avoid) {
  fs::path given = name;
  if (given.has_parent_path()) {
    if (is_compiler(given)) return given;
    if (resolved_name(given) != "truecost-cc") return std::nullopt;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
  std::optional<fs::path> found;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path candidate = (folder.empty() ? "." : folder) / given.filename();
    if (!is_compiler(candidate)) continue;
    found = candidate;
    if (candidate != avoid) break;
  }
  return found;
}

std::string version_text(const fs::path& compiler, const char* option, const fs::path& cache) {
  const fs::path entry = cache / "compilers" / file_identity(compiler);
  if (std::optional<std::string> banner = read_file(entry)) return *std::move(banner);
  const wrapper::CapturedRun asked = wrapper::run_captured({compiler, option}, kVersionCpuLimit);
  if (asked.status.succeeded() && answers_for_itself(compiler)) {
    try_to_write(entry, asked.standard_output);
  }
  return asked.standard_output;
}

CompilerIdentity identify_compiler(const fs::path& compiler, const fs::path& cache) {
  return CompilerIdentity::parse(version_text(compiler, "--version", cache));
}

}  // namespace truecost
