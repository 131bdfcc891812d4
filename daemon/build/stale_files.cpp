#include "daemon/build/stale_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace truecost {
namespace {

namespace fs = std::filesystem;

// Not the epoch itself, which some tools take for a missing file.
fs::file_time_type long_ago() {
  return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(1)));
}

bool is_build_folder(const fs::path& folder) {
  constexpr std::array kMarks = {"Makefile", "makefile", "GNUmakefile", "build.ninja"};
  std::error_code unreadable;
  return std::ranges::any_of(
      kMarks, [&](const char* mark) { return fs::exists(folder / mark, unreadable); });
}

}  // namespace

StaleFiles::StaleFiles(const Paths& files) {
  for (const fs::path& file : files) {
    std::error_code missing;
    const fs::file_time_type date = fs::last_write_time(file, missing);
    if (missing || !fs::is_regular_file(file)) continue;
    dates_.emplace(file, date);
    fs::last_write_time(file, long_ago(), missing);
  }
}

StaleFiles::~StaleFiles() {
  for (const auto& [file, date] : dates_) {
    std::error_code missing;
    if (fs::last_write_time(file, missing) == long_ago()) fs::last_write_time(file, date, missing);
  }
}

Paths build_roots(const fs::path& directory, const std::string& command) {
  Paths roots = {fs::canonical(directory)};
  // Quoted or plain words; "-C" and "--option=" may be joined to a folder's name.
  static const RE2 word(R"re("([^"]+)"|'([^']+)'|(?:-C)?([^\s"';&|()=]+))re");
  re2::StringPiece rest(command);
  std::array<std::string, 3> forms;
  while (RE2::FindAndConsume(&rest, word, forms.data(), &forms[1], &forms[2])) {
    const fs::path named = directory / (forms[0] + forms[1] + forms[2]);
    if (is_build_folder(named)) roots.insert(fs::canonical(named));
  }
  return roots;
}

Paths object_files_under(const Paths& roots) {
  Paths objects;
  for (const fs::path& root : roots) {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
      // Libtool's rules go by the date of its .lo files.
      const fs::path extension = entry.path().extension();
      if (extension == ".o" || extension == ".lo" || extension == ".obj") objects.insert(entry);
    }
  }
  return objects;
}

bool is_under(const fs::path& file, const Paths& roots) {
  return std::ranges::any_of(roots, [&](const fs::path& root) {
    return std::ranges::mismatch(root, file).in1 == root.end();
  });
}

}  // namespace truecost
