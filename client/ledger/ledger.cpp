#include "client/ledger/ledger.h"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "models/plan/plugin_variables.h"
#include "support/files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

void write(const fs::path& file, std::string_view text, std::ios::openmode mode) {
  std::error_code unwritable;
  fs::create_directories(file.parent_path(), unwritable);
  std::ofstream(file, mode) << text;
}

fs::directory_iterator files_in(const fs::path& folder) {
  std::error_code missing;
  return {folder, missing};
}

/// A fingerprint comes from a file or a server, and must not name another folder.
bool is_file_name(const std::string& fingerprint) {
  return !fingerprint.empty() && std::ranges::all_of(fingerprint, [](unsigned char letter) {
    return std::isxdigit(letter) != 0;
  });
}

}  // namespace

// A count is its file's size, since appending is atomic.
void Ledger::count(std::string_view outcome) const {
  write(folder_ / "counts" / outcome, ".", std::ios::app);
}

std::map<std::string, std::uintmax_t> Ledger::counts() const {
  std::map<std::string, std::uintmax_t> all;
  for (const fs::directory_entry& file : files_in(folder_ / "counts")) {
    all[file.path().filename()] = file.file_size();
  }
  return all;
}

fs::path Ledger::stale_folder() const {
  std::error_code unwritable;
  fs::create_directories(folder_ / "stale", unwritable);
  return folder_ / "stale";
}

void Ledger::mark(const std::string& fingerprint, bool stale) const {
  if (!is_file_name(fingerprint)) return;
  std::error_code missing;
  if (stale) {
    write(folder_ / "stale" / fingerprint, "", std::ios::app);
  } else {
    fs::remove(folder_ / "stale" / fingerprint, missing);
  }
}

bool Ledger::is_stale(const std::string& fingerprint) const {
  return is_file_name(fingerprint) && fs::exists(folder_ / "stale" / fingerprint);
}

bool Ledger::is_unsafe(const OverrideKey& key) const {
  return is_file_name(key.fingerprint) &&
         fs::exists(folder_ / "stale" / unsafe_mark(key.fingerprint, key.knob->name, key.site));
}

bool Ledger::note_plan_file(const fs::path& file) const {
  const std::string path = fs::absolute(file).lexically_normal();
  const fs::path note = folder_ / "plan_files" / digest(path);
  return read_file(note) != path && try_to_write(note, path);
}

std::vector<fs::path> Ledger::plan_files() const {
  std::vector<fs::path> all;
  for (const fs::directory_entry& note : files_in(folder_ / "plan_files")) {
    const fs::path file = read_file(note).value_or("");
    if (std::error_code missing; fs::is_regular_file(file, missing)) all.push_back(file);
  }
  return all;
}

void Ledger::note_output(const fs::path& output, const std::vector<fs::path>& plans) const {
  std::string text = fs::absolute(output).lexically_normal();
  const fs::path note = folder_ / "outputs" / digest(text);
  for (const fs::path& plan : plans) text += '\0' + plan.string();
  // Some file systems flush a file that is written over.
  if (read_file(note) != text) write(note, text, std::ios::trunc);
}

std::vector<fs::path> Ledger::stale_outputs() const {
  std::vector<fs::path> stale;
  for (const fs::directory_entry& note : files_in(folder_ / "outputs")) {
    std::ifstream paths(note.path());
    std::string output;
    std::getline(paths, output, '\0');
    std::error_code missing;
    const fs::file_time_type built = fs::last_write_time(output, missing);
    if (missing) {
      fs::remove(note, missing);
      continue;
    }
    for (std::string plan; std::getline(paths, plan, '\0');) {
      if (fs::last_write_time(plan, missing) <= built) continue;
      stale.emplace_back(output);
      break;
    }
  }
  std::ranges::sort(stale);
  return stale;
}

}  // namespace truecost
