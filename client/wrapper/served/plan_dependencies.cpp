#include "client/wrapper/served/plan_dependencies.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <functional>

#include "client/ledger/ledger.h"
#include "daemon/store/plan_stamps.h"
#include "support/files.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

// Make and Ninja have no common way to escape these.
constexpr const char* kUnspellable = "\t\n\r:;=|%*?[]\\\"'&<>`^";

std::string escaped(const std::string& path) {
  std::string word;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#') word += '\\';
    if (letter == '$') word += '$';
    word += letter;
  }
  return word;
}

/// To the first rule, which is the only one that CMake reads. Each also gets an empty rule, so that
/// Make goes on when one is gone. False where there is no such rule, or a path cannot be spelled.
bool add_dependencies(const std::filesystem::path& dependency_file,
                      const std::vector<std::filesystem::path>& files) {
  std::error_code missing;
  // Such as /dev/stdout, which must not be replaced.
  if (std::filesystem::is_symlink(dependency_file, missing)) return false;
  std::string text = read_file(dependency_file).value_or("");
  std::size_t end = text.find('\n', 1);
  while (end != std::string::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
  if (end == std::string::npos) return false;
  for (const std::filesystem::path& file : files) {
    if (file.native().find_first_of(kUnspellable) != std::string::npos) return false;
    const std::string word = escaped(file);
    if (text.find('\n' + word + ":\n") != std::string::npos) continue;
    // On the same line, since cargo reads no other.
    const std::string line = ' ' + word;
    text.insert(end, line);
    end += line.size();
    text += word + ":\n";
  }
  return try_to_write(dependency_file, text);
}

/// With an old date, since it tells of no change.
bool create_stamp(const fs::path& stamp) {
  if (::access(stamp.c_str(), F_OK) == 0) return true;
  std::error_code unwritable;
  fs::create_directories(stamp.parent_path(), unwritable);
  if (::mknod(stamp.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0) return errno == EEXIST;
  constexpr std::array<timespec, 2> kLongAgo = {{{.tv_sec = 1}, {.tv_sec = 1}}};
  return ::utimensat(AT_FDCWD, stamp.c_str(), kLongAgo.data(), 0) == 0;
}

}  // namespace

std::vector<fs::path> plan_dependencies(const Compile& compile, const PlanOrigin& origin,
                                        const Locations& locations) {
  if (const fs::path& file = origin.file.empty() ? origin.committed : origin.file; !file.empty()) {
    std::vector<fs::path> all = origin.configs;
    // A missing one would have each build of a job compile everything.
    const bool in_job = origin.file.empty() || is_switched_on(kJobTokenVariable);
    if (!in_job || fs::exists(file)) all.push_back(file);
    return all;
  }
  const PlanStamps stamps(locations.state);
  const std::string compiler = compile.compiler.describe();
  const std::string flags = flags_key(compile.invocation.codegen_flags);
  std::vector<fs::path> all = {stamps.of_models(), stamps.of_plans(compiler, flags, "")};
  for (const Source& source : compile.sources)
    all.push_back(stamps.of_plans(compiler, flags, source.unit));
  std::erase_if(all, std::not_fn(create_stamp));
  all.insert(all.end(), origin.configs.begin(), origin.configs.end());
  return all;
}

void record_dependencies(const Compile& compile, const std::vector<fs::path>& files,
                         const Locations& locations) {
  const std::optional<fs::path>& rules = compile.invocation.dependency_file;
  if (files.empty() || (rules && add_dependencies(*rules, files))) return;
  for (const fs::path& output : compile.invocation.outputs)
    Ledger(locations.state).note_output(output, files);
}

}  // namespace truecost::wrapper
