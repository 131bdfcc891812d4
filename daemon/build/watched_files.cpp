#include "daemon/build/watched_files.h"

#include <re2/re2.h>
#include "support/files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr int kTimeBetweenGlances = 200;  // in glances

bool is_source(const fs::path& file) {
  static const RE2 extension(R"((?i)\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|def|s|f|for|f\d\d|rs))");
  return RE2::FullMatch(file.extension().native(), extension);
}

}  // namespace

WatchedFiles::WatchedFiles(const fs::path& scratch)
    : own_folder_(fs::canonical(scratch).parent_path() / ""),
      started_(FileStatus::of(scratch).modified) {}

bool WatchedFiles::is_ignored(const fs::path& file) const {
  // The system, Git and Python keep these up to date by themselves.
  static const RE2 housekeeping(
      R"(^/(etc|var/(cache|db|lib/sss|log)|run/(systemd|NetworkManager|resolvconf))/|^/run/utmp|)"
      R"(/(\.git|__pycache__)/)",
      RE2::Latin1);
  return file.native().starts_with(own_folder_.native()) ||
         RE2::PartialMatch(file.native(), housekeeping);
}

void WatchedFiles::add_changes(const Paths& files) {
  for (const fs::path& file : files) {
    if (!changed_ && !is_ignored(file)) changed_ = file;
  }
}

void WatchedFiles::compare(const FileUses& latest_build) {
  const auto start = std::chrono::steady_clock::now();
  Paths products;
  for (auto& [file, entry] : files_) {
    if (FileStatus::of(file) == entry.state.status) continue;
    const bool was_built = latest_build.wrote(file);
    if (was_built && !is_source(file) && !entry.is_input) {
      products.insert(file);
      continue;
    }
    const FileState before = std::exchange(entry.state, FileState::of(file));
    const bool was_touched = touched_.contains(file);
    const bool is_same =
        before.has_same_contents(entry.state) ||
        (was_touched && !before.digest && before.status.size == entry.state.status.size);
    if (was_built) {
      vouches_ &= is_same || !is_source(file);
    } else if (is_same) {
      vouches_ &= was_touched || entry.is_input;
    } else {
      add_changes({file});
    }
  }
  forget(products);
  const auto end = std::chrono::steady_clock::now();
  next_glance_ = end + (kTimeBetweenGlances * (end - start));
}

void WatchedFiles::add_build(const FileUses& uses) {
  written_by_builds_.written.insert(uses.written.begin(), uses.written.end());
  touched_.insert(uses.touched.begin(), uses.touched.end());
  for (const fs::path& file : uses.changed_by_others) {
    if (!files_.contains(file) && !uses.wrote(file)) add_changes({file});
  }
  compare(uses);
  for (const fs::path& file : uses.read) {
    if (files_.contains(file) || is_ignored(file)) continue;
    const bool was_built = written_by_builds_.wrote(file);
    if ((was_built && !is_source(file)) || written_by_runs_.wrote(file)) continue;
    const FileState& state = (files_[file] = {.state = FileState::of(file)}).state;
    // An incremental build reads most files only once they are edited.
    if (has_built_ && !was_built && !touched_.contains(file) && state.status.changed > started_)
      add_changes({file});
  }
  has_built_ = true;
}

void WatchedFiles::add_untraced_build() {
  traces_builds_ = vouches_ = false;
  std::erase_if(files_, [this](const auto& entry) {
    return !is_source(entry.first) || written_by_builds_.wrote(entry.first);
  });
}

void WatchedFiles::add_run(const FileUses& uses, const std::string& command) {
  for (const fs::path& file : uses.rewritten) {
    if (is_ignored(file)) continue;
    throw FileChanged(
        "the run `{0}` changed {1}, which it had read, so no two runs would do the same work. Put "
        "the file back, and have --run start by making a fresh copy to work on, or by removing it "
        "if it is no input",
        command, file.string());
  }
  written_by_runs_.written.insert(uses.written.begin(), uses.written.end());
  touched_.insert(uses.touched.begin(), uses.touched.end());
  add_changes(uses.changed_by_others);
  for (const fs::path& file : uses.read) {
    if (is_ignored(file) || written_by_runs_.wrote(file)) continue;
    // There is no telling which inputs an untraced build makes.
    if (!traces_builds_ && FileStatus::of(file).changed > started_) continue;
    const auto [entry, is_new] = files_.try_emplace(file);
    if (is_new) entry->second.state = FileState::of(file);
    entry->second.is_input = true;
  }
  require_unchanged();
  forget(uses.written);
}

void WatchedFiles::forget(const Paths& files) {
  if (files.empty()) return;
  std::erase_if(files_, [&](const auto& entry) {
    std::error_code missing;
    return files.contains(entry.first) ||
           (entry.second.is_input && files.contains(fs::canonical(entry.first, missing)));
  });
}

void WatchedFiles::require_unchanged() {
  compare({});
  if (!changed_) return;
  throw FileChanged(
      "{} changed during the job, so its measurements cannot be compared. Start it again, and "
      "leave sources and inputs alone until it ends",
      changed_->string());
}

std::string WatchedFiles::digest_of_inputs() const {
  std::string all;
  for (const auto& [file, entry] : files_) {
    if (entry.is_input)
      all += std::to_string(entry.state.digest.value_or(entry.state.status.modified.count())) + ' ';
  }
  return digest(all);
}

void WatchedFiles::glance() {
  if (std::chrono::steady_clock::now() >= next_glance_) require_unchanged();
}

}  // namespace truecost
