#include "support/project.h"

#include <fmt/format.h>

#include <algorithm>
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
  const Completion done =
      run_command({.text = "git rev-list --first-parent --max-parents=0 HEAD -- && git config "
                           "--get remote.origin.url",
                   .surroundings = {.directory = top,
                                    .environment = {"PATH=/usr/bin:/usr/local/bin:" +
                                                    environment_variable("PATH")}},
                   .time_limit = kTimeForGit},
                  {});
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

Marks git_marks(const fs::path& folder, const Locations& locations) {
  Marks marks;
  for (const fs::path& top : upward_from(folder)) {
    if (!has(top, ".git")) continue;
    std::istringstream digests(repository_of(top, locations));
    for (std::string each; digests >> each;)
      marks.push_back(mark("git", each + folder.lexically_relative(top).string()));
    break;
  }
  return marks;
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
  Marks marks = git_marks(folder, locations);
  const bool in_git = !marks.empty();
  marks.push_back(inode_mark(folder));
  // Containers put many repositories at one path.
  if (!in_git) marks.push_back(mark(kPathKind, folder));
  return project_with(folder.filename(), std::move(marks));
}

Project project_at_path(const std::string& folder) {
  return project_with(fs::path(folder).filename(), {mark(kPathKind, folder)});
}

void drop_path_marks(Project& project) {
  std::erase_if(project.marks, [](const std::string& each) { return each.starts_with(kPathKind); });
}

bool is_configured_for_build(const fs::path& folder) {
  return has(folder, "CMakeCache.txt") || has(folder, "meson-info") || has(folder, "config.status");
}

std::vector<Landmark> landmarks_of(const fs::path& root, const std::vector<fs::path>& sources) {
  std::vector<Landmark> all;
  for (const fs::path& source : sources) {
    const std::string path = source.lexically_relative(root);
    if (path.empty() || path.starts_with("../") || printable(path) != path ||
        std::ranges::count(all, path, &Landmark::path) > 0)
      continue;
    fs::path folder = source.parent_path();
    while (folder != root && !is_configured_for_build(folder)) folder = folder.parent_path();
    if (const auto text = read_file(source); text && folder == root)
      all.push_back({path, digest(*text)});
    if (all.size() == Project::kMostLandmarks) break;
  }
  return all;
}

Checkout::Checkout(const std::vector<fs::path>& folders, Locations locations)
    : locations_(std::move(locations)) {
  for (const fs::path& given : folders) {
    const fs::path start = own_folders_.emplace_back(fs::weakly_canonical(given));
    if (const auto named = named_folder(start)) {
      named_ = true;
      // The others are those of a project that has only just got its name.
      marks_.insert(marks_.end(), {mark("name", named->second), inode_mark(named->first),
                                   mark(kPathKind, named->first)});
      break;
    }
    for (const fs::path& folder : upward_from(start)) {
      if (std::ranges::count(all_folders_, folder) > 0) break;
      all_folders_.push_back(folder);
      std::ranges::move(git_marks(folder, locations_), std::back_inserter(marks_));
      marks_.insert(marks_.end(),
                    {inode_mark(folder), mark(kPathKind, folder),
                     printable(read_file(note_of_copy(folder, locations_)).value_or(""))});
    }
  }
  std::erase(marks_, "");
}

bool Checkout::is_copy_of(const Project& project) const {
  if (named_ || project.is_known_by_names()) return false;
  for (const fs::path& folder : all_folders_) {
    const auto is_here = [&](const Landmark& landmark) {
      // It may come from a server, which must not learn what is elsewhere on this machine.
      const fs::path path = fs::path(landmark.path).lexically_normal();
      if (path.empty() || path.is_absolute() || *path.begin() == "..") return false;
      const std::optional<std::string> text = read_file(folder / path);
      return text && digest(*text) == landmark.digest;
    };
    if (!std::ranges::all_of(project.landmarks, is_here)) continue;
    try_to_write(note_of_copy(folder, locations_), project.id);
    return true;
  }
  return false;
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
