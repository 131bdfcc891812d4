#include "client/wrapper/job/link_record.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "client/wrapper/command/compile.h"
#include "client/wrapper/command/llvm_text.h"
#include "client/wrapper/command/option_table.h"
#include "models/plan/patch_protocol.h"
#include "support/error.h"
#include "support/files.h"
#include "support/locations.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBitcodeMagic = "BC\xC0\xDE";
constexpr std::size_t kElfType = 16;

/// Enough to tell its kind.
std::string start_of(const fs::path& file) {
  std::string start(kElfType + 1, '\0');
  std::error_code no_file;
  if (fs::is_regular_file(file, no_file)) std::ifstream(file).read(start.data(), std::ssize(start));
  return start;
}

/// A link that loads a plugin needs the lld of the compiler's version.
fs::path lld_for(const Arguments& words) {
  const auto loads_plugin = [](const std::string& word) {
    return word.starts_with("--load-pass-plugin");
  };
  std::error_code unknown;
  const fs::path beside = fs::canonical(environment_variable(kOuterCompilerVariable), unknown)
                              .replace_filename("ld.lld");
  return !unknown && std::ranges::any_of(words, loads_plugin) && fs::exists(beside)
             ? beside
             : llvm_tool("ld.lld");
}

/// Cargo links my_app-HASH, and gives it the name my-app.
bool becomes(const std::string& output, std::string program) {
  constexpr std::size_t kHashDigits = 16;
  if (output == program) return true;
  std::ranges::replace(program, '-', '_');
  return output.starts_with(program + '-') && output.size() == program.size() + 1 + kHashDigits;
}

class LinkRecord {
 public:
  LinkRecord(fs::path folder, fs::file_time_type build_start)
      : folder_(std::move(folder)), build_start_(build_start) {
    fs::create_directories(folder_);
    fs::create_directory_symlink(fs::current_path(), folder_ / kLinkDirectory);
  }

  void write(const fs::path& linker, const Arguments& words, const fs::path& output) {
    fs::create_symlink(linker, folder_ / kLinker);
    fs::create_symlink(fs::absolute(output), folder_ / kLinkOutput);
    // The copies of archives that -l names are found first.
    std::string text = response_line("-L" + folder_.string());
    std::string bitcode;
    bool names_bitcode = false;
    for (auto word = words.begin(); word != words.end(); ++word) {
      const bool has_value = word + 1 != words.end();
      if (*word == "-o" || word->starts_with("-Map") || word->starts_with("--dependency-file")) {
        if (has_value && word->find('=') == std::string::npos) ++word;
        continue;
      }
      if (word->starts_with("-L"))
        keep_archives(*word == "-L" && has_value ? word[1] : word->substr(2));
      const fs::path copy = folder_ / std::to_string(word - words.begin());
      const std::string start = start_of(*word);
      const bool is_bitcode = start.starts_with(kBitcodeMagic);
      // The objects that take its place must come before any archive that holds bitcode.
      if ((is_bitcode || start.starts_with("!<") || word->starts_with("-l")) &&
          !std::exchange(names_bitcode, true))
        text += response_line('@' + (folder_ / kLinkBitcode).string());
      (is_bitcode ? bitcode : text) += response_line(keep(*word, copy) ? copy.string() : *word);
    }
    write_atomically(folder_ / kLinkBitcode, bitcode);
    write_atomically(folder_ / kLinkArguments, text);
  }

 private:
  /// False unless it is an object or archive that this build has made.
  [[nodiscard]] bool keep(const fs::path& file, const fs::path& copy) const {
    std::error_code no_file;
    if (!fs::is_regular_file(file, no_file) || fs::last_write_time(file) < build_start_)
      return false;
    const std::string start = start_of(file);
    // Its members are files of their own.
    if (start.starts_with("!<thin>"))
      return run({llvm_tool("llvm-ar"), "qcL", copy, fs::absolute(file)}).succeeded();
    const bool is_object =
        start.starts_with(kBitcodeMagic) || (start.starts_with("\177ELF") && start[kElfType] == 1);
    return (is_object || start.starts_with("!<arch>")) && fs::copy_file(file, copy);
  }

  void keep_archives(const fs::path& search_folder) const {
    std::error_code no_folder;
    for (const fs::path& file : fs::directory_iterator(search_folder, no_folder)) {
      if (file.extension() == ".a" && !fs::exists(folder_ / file.filename()) &&
          !fs::exists(fs::path(file).replace_extension(".so")))
        static_cast<void>(keep(file, folder_ / file.filename()));
    }
  }

  fs::path folder_;
  fs::file_time_type build_start_;
};

}  // namespace

void link_and_record(const Arguments& arguments, const fs::path& links) {
  Arguments words = expand_response_files(arguments).value_or(arguments);
  // Samples are attributed by symbol and line.
  std::erase_if(words, strips_symbols);
  // As GNU ld does.
  words.emplace_back("--undefined-version");
  const fs::path linker = lld_for(words);
  const auto option = std::ranges::find(words, "-o");
  const fs::path output = option == words.end() ? "a.out" : option[1];
  for (const fs::path& wanted : fs::directory_iterator(links / kLinkRecords)) {
    if (!becomes(output.filename(), wanted.filename())) continue;
    LinkRecord(wanted / std::to_string(::getpid()), fs::last_write_time(links))
        .write(linker, words, output);
  }
  words.insert(words.begin(), linker);
  become(words);
}

}  // namespace truecost::wrapper
