#include "support/stale_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>

#include "support/project.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

// Not the epoch itself, which some tools take for a missing file.
fs::file_time_type long_ago() {
  return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(1)));
}

fs::path aside(const fs::path& file) { return file.string() + ".truecost-aside"; }

bool has_build_rules(const fs::path& folder) {
  constexpr std::array kMarks = {"Makefile", "makefile", "GNUmakefile", "build.ninja"};
  std::error_code unreadable;
  return std::ranges::any_of(
      kMarks, [&](const char* mark) { return fs::exists(folder / mark, unreadable); });
}

/// Libtool's rules go by the date of its .lo files. An archive of the future would hide new
/// objects.
bool is_object_file(const fs::path& file) {
  const fs::path extension = file.extension();
  return extension == ".o" || extension == ".lo" || extension == ".obj" || extension == ".a";
}

/// Cargo does not go by the dates of its outputs, but it makes a missing one again.
bool is_rustcs_output(const fs::path& file) {
  const fs::path extension = file.extension();
  std::error_code unreadable;
  return (extension.empty() || extension == ".rlib" || extension == ".so") &&
         (file.parent_path().filename() == "deps" || file.parent_path().filename() == "examples") &&
         fs::exists(file.parent_path().parent_path() / ".fingerprint", unreadable);
}

/// The same for a.c, a.o and a.c.o.
std::string first_stem(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find('.'));
}

Paths files_under(const Paths& roots, const auto& is_wanted) {
  Paths files;
  for (const fs::path& root : roots) {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
      if (is_wanted(entry, root)) files.insert(entry);
    }
  }
  return files;
}

bool is_plain_file(const fs::directory_entry& entry) {
  std::error_code gone;
  return !entry.is_symlink(gone) && entry.is_regular_file(gone);
}

}  // namespace

BuildFolders::BuildFolders(const fs::path& directory, const std::string& command)
    : roots_{fs::canonical(directory)} {
  // Quoted or plain words; "-C" and "--option=" may be joined to a folder's name.
  static const RE2 word(R"re("([^"]+)"|'([^']+)'|(?:-C)?([^\s"';&|()=]+))re");
  re2::StringPiece rest(command);
  std::array<std::string, 3> forms;
  while (RE2::FindAndConsume(&rest, word, forms.data(), &forms[1], &forms[2])) {
    const fs::path named = directory / (forms[0] + forms[1] + forms[2]);
    if (has_build_rules(named)) roots_.insert(fs::canonical(named));
  }
  Paths trees;
  for (const fs::path& root : roots_) trees.insert(source_tree_of(root));
  for (const fs::path& tree : trees) {
    for (const fs::path& source : sources_under(tree)) {
      std::error_code gone;
      if (fs::last_write_time(source, gone) <= long_ago() && !gone)
        ancient_stems_.insert(first_stem(source));
    }
  }
}

Paths BuildFolders::objects() const {
  return files_under(roots_, [](const fs::path& file, auto& /*root*/) {
    return is_object_file(file) || (is_rustcs_output(file) && fs::is_regular_file(file));
  });
}

Paths BuildFolders::programs() const {
  return files_under(roots_, [](const fs::directory_entry& entry, const fs::path& root) {
    std::error_code gone;
    if (!is_plain_file(entry) ||
        entry.path().native().find("/.", root.native().size()) != std::string::npos ||
        (entry.status(gone).permissions() & fs::perms::owner_exec) == fs::perms::none)
      return false;
    std::string start(4, '\0');
    std::ifstream(entry.path()).read(start.data(), std::ssize(start));
    return start == "\177ELF";
  });
}

Paths BuildFolders::namesakes_of(const Paths& files) const {
  Paths names;
  for (const fs::path& file : files) names.insert(file.filename());
  return files_under(roots_, [&](const fs::directory_entry& entry, auto& /*root*/) {
    return names.contains(entry.path().filename()) && is_plain_file(entry);
  });
}

bool BuildFolders::has_ancient_source(const fs::path& object) const {
  return is_object_file(object) && ancient_stems_.contains(first_stem(object));
}

StaleFiles::StaleFiles(const Paths& files, const BuildFolders& folders) {
  for (const fs::path& file : files) {
    std::error_code missing;
    const fs::file_time_type date = fs::last_write_time(file, missing);
    if (missing || !fs::is_regular_file(file)) continue;
    if (folders.has_ancient_source(file) || is_rustcs_output(file)) {
      fs::rename(file, aside(file), missing);
      if (!missing) set_aside_.insert(file);
    } else {
      dates_.emplace(file, date);
      fs::last_write_time(file, long_ago(), missing);
    }
  }
}

StaleFiles::~StaleFiles() {
  std::error_code missing;
  for (const auto& [file, date] : dates_) {
    if (fs::last_write_time(file, missing) == long_ago()) fs::last_write_time(file, date, missing);
  }
  for (const fs::path& file : set_aside_) {
    if (!fs::exists(file, missing)) fs::rename(aside(file), file, missing);
    fs::remove(aside(file), missing);
  }
}

}  // namespace truecost
