#include "support/project.h"

#include <fmt/format.h>

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"
#include "support/process/process.h"
#include "support/toml_text.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPathKind = "path";
constexpr Seconds kTimeForGit{30};

std::string mark(std::string_view kind, const std::string& text) {
  return fmt::format("{}-{}", kind, digest(text).substr(0, 20));
}

bool has(const fs::path& folder, const std::string& name) {
  std::error_code unreadable;
  return fs::exists(folder / name, unreadable);
}

std::string inode_mark(const fs::path& folder) {
  const std::string identity = folder_identity(folder);
  return identity.empty() ? "" : mark("inode", identity);
}

/// The same for git@host:a/b.git and https://user@host/a/b.
std::string plain_url(std::string url) {
  if (const std::size_t scheme = url.find("://"); scheme != std::string::npos)
    url.erase(0, scheme + 3);
  url.erase(0, url.rfind('@', url.find('/')) + 1);
  std::ranges::replace(url, ':', '/');
  for (const std::string_view ending : {"/", ".git"}) {
    if (url.ends_with(ending)) url.resize(url.size() - ending.size());
  }
  return url;
}

/// A digest of the first commit, and one of the origin, since a shallow clone lacks that commit.
std::string repository_of(const fs::path& top, const Locations& locations) {
  const fs::path git = top / ".git";
  const fs::path note =
      locations.cache / "projects" / file_identity(has(git, "config") ? git / "config" : git);
  if (const std::optional<std::string> known = read_file(note)) return *known;
  Command command{.text =
                      "git rev-list --first-parent --max-parents=0 HEAD -- && git config --get "
                      "remote.origin.url",
                  .surroundings = {.directory = top},
                  .time_limit = kTimeForGit};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    // In a hook, Git's other variables name another repository.
    const std::string_view variable = *entry;
    if (!variable.starts_with("GIT_") || variable.starts_with("GIT_CONFIG"))
      command.surroundings.environment.emplace_back(variable);
  }
  const Completion done = run_command(command, {});
  std::string digests;
  std::istringstream lines(done.standard_output);
  for (std::string line; std::getline(lines, line);) digests += digest(plain_url(line)) + '\n';
  // With no commit yet, the answer is about to change.
  if (!digests.empty() || done.ending == Ending::kTimedOut) try_to_write(note, digests);
  return digests;
}

/// The folder and those above it, up to the top of its repository.
std::vector<fs::path> upward_from(fs::path folder) {
  std::vector<fs::path> all;
  for (;; folder = folder.parent_path()) {
    all.push_back(folder);
    // A submodule has only a file there.
    if (!folder.has_relative_path() || has(folder, ".git/HEAD")) return all;
  }
}

/// For each of the folders, which lead up to the top of their repository if they are in one.
std::vector<Marks> git_marks(const std::vector<fs::path>& folders, const Locations& locations) {
  std::vector<Marks> all(folders.size());
  // A submodule or a worktree has only a file there.
  for (std::size_t top = 0, first = 0; top < folders.size(); ++top) {
    if (!has(folders[top], ".git")) continue;
    std::istringstream digests(repository_of(folders[top], locations));
    for (std::string each; digests >> each;) {
      for (std::size_t i = first; i <= top; ++i) {
        if (std::ranges::mismatch(folders[top], folders[i]).in1 == folders[top].end())
          all[i].push_back(
              mark("git", each + folders[i].lexically_relative(folders[top]).string()));
      }
    }
    first = top + 1;
  }
  return all;
}

/// Empty outside any.
fs::path repository_around(const std::vector<fs::path>& upward) {
  const auto top = std::find_if(upward.rbegin(), upward.rend(),
                                [](const fs::path& folder) { return has(folder, ".git"); });
  return top == upward.rend() ? fs::path() : *top;
}

bool is_build_folder(const fs::path& folder) {
  return has(folder, "CMakeCache.txt") || has(folder, "meson-info") || has(folder, "config.status");
}

/// The nearest folder that has a name, with that name.
std::optional<std::pair<fs::path, std::string>> named_folder(const fs::path& start) {
  for (const fs::path& folder : upward_from(start)) {
    try {
      if (!has(folder, kConfigName)) continue;
      if (const auto name = project_name_in(folder / kConfigName)) return std::pair(folder, *name);
    } catch (const Error&) {
      // Whoever reads the file's other keys names the mistake.
      break;
    }
  }
  return std::nullopt;
}

fs::path note_of_copy(const fs::path& folder, const Locations& locations) {
  const std::string inode = inode_mark(folder);
  return locations.cache / "projects" / (inode.empty() ? mark(kPathKind, folder) : inode);
}

Project project_with(const std::string& label, Marks marks) {
  std::erase(marks, "");
  const std::string id = mark("id", marks.front());
  marks.push_back(id);
  return {id, printable(label), std::move(marks)};
}

}  // namespace

std::optional<std::string> project_name_in(const fs::path& config) {
  const toml::table keys = read_toml(config, "Quote text.");
  const toml::node* value = keys.get("project");
  if (value == nullptr) return std::nullopt;
  std::optional<std::string> name = value->value_exact<std::string>();
  if (name.value_or("").empty())
    throw Error("{}:{}: project takes a name in quotes", config.string(),
                value->source().begin.line);
  return name;
}

Project project_at(const fs::path& folder, const Locations& locations) {
  if (const auto named = named_folder(folder))
    return project_with(named->second, {mark("name", named->second)});
  Marks marks = git_marks(upward_from(folder), locations).front();
  const bool in_git = !marks.empty();
  marks.push_back(inode_mark(folder));
  // Containers put many repositories at one path.
  if (!in_git) marks.push_back(mark(kPathKind, folder));
  Project project = project_with(folder.filename(), std::move(marks));
  project.in_repository = in_git;
  return project;
}

Project project_at_path(const std::string& folder) {
  return project_with(fs::path(folder).filename(), {mark(kPathKind, folder)});
}

void drop_path_marks(Project& project) {
  std::erase_if(project.marks, [](const std::string& each) { return each.starts_with(kPathKind); });
}

fs::path source_tree_of(const fs::path& folder) {
  static const std::array<std::pair<const char*, const RE2>, 3> settings = {
      {{"CMakeCache.txt", "(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.+)$"},
       {"meson-info/meson-info.json", R"re("source": "([^"]+)")re"},
       {"Makefile", "(?m)^abs_top_srcdir = (.+)$"}}};
  fs::path tree = fs::weakly_canonical(folder);
  // The outermost counts, since a build may configure its dependencies inside its own folder.
  for (const fs::path& above : upward_from(tree)) {
    if (!is_build_folder(above)) continue;
    for (const auto& [file, setting] : settings) {
      std::string named;
      // One that is configured among its sources may hold other programs, each in its own folder.
      if (RE2::PartialMatch(read_file(above / file).value_or(""), setting, &named) &&
          has(named, ".") && fs::canonical(named) != above)
        tree = fs::canonical(named);
    }
  }
  return tree;
}

std::vector<fs::path> sources_under(const fs::path& root) {
  constexpr int kMostEntries = 100'000;
  static const RE2 extension(R"((?i)\.(c|cc|cp|cpp|cxx|c\+\+|f|for|f\d\d|rs))");
  std::vector<fs::path> sources;
  std::deque<fs::path> folders = {root};
  for (int seen = 0; !folders.empty() && seen < kMostEntries; folders.pop_front()) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry :
         std::set<fs::directory_entry>(fs::directory_iterator(folders.front(), unreadable), {})) {
      ++seen;
      if (entry.path().filename().native().starts_with('.') || entry.is_symlink(unreadable))
        continue;
      if (entry.is_directory(unreadable)) {
        if (!is_build_folder(entry)) folders.push_back(entry);
      } else if (RE2::FullMatch(entry.path().extension().native(), extension)) {
        sources.push_back(entry);
      }
    }
  }
  return sources;
}

std::vector<Landmark> landmarks_under(const fs::path& root, const std::set<std::string>& names) {
  const std::vector<fs::path> all = sources_under(root);
  std::vector<fs::path> chosen;
  for (const fs::path& source : all) {
    if (chosen.size() < Project::kMostLandmarks / 2 && names.contains(source.filename()))
      chosen.push_back(source);
  }
  // A plan for templates alone names no file.
  if (chosen.empty() && names != std::set<std::string>{""}) return {};
  chosen.insert(chosen.end(), all.begin(), all.end());
  return landmarks_of(root, chosen);
}

std::vector<Landmark> landmarks_of(const fs::path& root, const std::vector<fs::path>& sources) {
  std::vector<Landmark> all;
  for (const fs::path& source : sources) {
    const std::string path = source.lexically_relative(root);
    if (path.empty() || path.starts_with("../") || printable(path) != path ||
        std::ranges::count(all, path, &Landmark::path) > 0)
      continue;
    fs::path folder = source.parent_path();
    while (folder != root && !is_build_folder(folder)) folder = folder.parent_path();
    if (const auto text = read_file(source); text && folder == root)
      all.push_back({path, digest(*text)});
    if (all.size() == Project::kMostLandmarks) break;
  }
  return all;
}

Checkout::Checkout(const fs::path& folder, const fs::path& source_folder, Locations locations)
    : locations_(std::move(locations)),
      own_folders_{source_tree_of(folder), source_tree_of(source_folder)} {
  std::vector<fs::path> own = upward_from(own_folders_.front());
  std::vector<fs::path> sources = upward_from(own_folders_.back());
  // Two repositories are never one project, and what a command compiles outside its own is a
  // library.
  const fs::path repository = repository_around(own);
  if (repository != repository_around(sources)) (repository.empty() ? own : sources).clear();
  for (const std::vector<fs::path>* upward : {&own, &sources}) {
    const auto named = upward->empty() ? std::nullopt : named_folder(upward->front());
    if (!named) continue;
    named_ = true;
    folders_ = {named->first};
    marks_ = {{mark("name", named->second)}};
    return;
  }
  // The folders above both come last.
  folders_ = std::move(own);
  std::erase_if(folders_,
                [&](const fs::path& each) { return std::ranges::count(sources, each) > 0; });
  folders_.insert(folders_.end(), sources.begin(), sources.end());
  marks_ = git_marks(folders_, locations_);
  in_repository_ = !repository_around(folders_).empty();
  for (std::size_t i = 0; i < folders_.size(); ++i) {
    const fs::path& each = folders_[i];
    marks_[i].insert(marks_[i].end(),
                     {inode_mark(each), mark(kPathKind, each),
                      printable(read_file(note_of_copy(each, locations_)).value_or(""))});
    std::erase(marks_[i], "");
  }
}

Marks Checkout::marks() const {
  Marks all;
  for (const Marks& own : marks_) all.insert(all.end(), own.begin(), own.end());
  return all;
}

std::optional<fs::path> Checkout::copy_of(const Project& project) const {
  if (named_ || project.is_known_by_names() || (in_repository_ && project.in_repository))
    return std::nullopt;
  for (const fs::path& folder : folders_) {
    const auto is_here = [&](const Landmark& landmark) {
      // It may come from a server, which must not learn what is elsewhere on this machine.
      const fs::path path = fs::path(landmark.path).lexically_normal();
      if (path.empty() || path.is_absolute() || *path.begin() == "..") return false;
      const std::optional<std::string> text = read_file(folder / path);
      return text && digest(*text) == landmark.digest;
    };
    if (!std::ranges::all_of(project.landmarks, is_here)) continue;
    try_to_write(note_of_copy(folder, locations_), project.id);
    return folder;
  }
  return std::nullopt;
}

bool Checkout::has_file_of(const Project& project) const {
  return !named_ && project.is_known_by_names() &&
         std::ranges::any_of(project.landmarks, [&](const Landmark& landmark) {
           return std::ranges::any_of(own_folders_, [&](const fs::path& folder) {
             return has(folder, fs::path(landmark.path).filename());
           });
         });
}

}  // namespace truecost
