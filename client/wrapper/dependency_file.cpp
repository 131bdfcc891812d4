#include "client/wrapper/dependency_file.h"

#include "client/wrapper/files.h"

namespace truecost::wrapper {
namespace {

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

}  // namespace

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
    const std::string line = " \\\n  " + word;
    text.insert(end, line);
    end += line.size();
    text += word + ":\n";
  }
  return try_to_write(dependency_file, text);
}

}  // namespace truecost::wrapper
