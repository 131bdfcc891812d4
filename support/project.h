// Tells which project a folder is a checkout of. docs/projects.md has the rules.
//
// A mark is a digest of something that identifies a folder: the name in its truecost.toml, its
// place in a Git repository, its inode, or its path. A project has many, and a mark has one
// project.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/locations.h"

namespace truecost {

using Marks = std::vector<std::string>;

/// A source by which a copy of a project's folder is known, where no mark tells.
struct Landmark {
  /// From the project's folder.
  std::string path;
  /// Of its text. Empty where only the file's name is known, as for an upload that names no
  /// project.
  std::string digest;

  auto operator<=>(const Landmark&) const = default;
};

struct Project {
  static constexpr std::size_t kMostLandmarks = 32;

  /// Also one of its marks.
  std::string id;
  /// For people; two projects may have the same.
  std::string label;
  Marks marks;
  std::vector<Landmark> landmarks;
  /// No folder of another repository is then a copy of it.
  bool in_repository = false;

  /// Unless it has enough.
  void add_file_name(const std::string& name) {
    if (!name.empty() && landmarks.size() < kMostLandmarks &&
        std::ranges::count(landmarks, Landmark{name}) == 0)
      landmarks.push_back({name});
  }
  /// Any program whose files have the same names would be taken for it.
  [[nodiscard]] bool is_known_by_names() const {
    return landmarks.empty() || landmarks.front().digest.empty();
  }
};

/// Nothing if that truecost.toml has none. Throws Error, with the line, unless it is text.
std::optional<std::string> project_name_in(const std::filesystem::path& config);

/// A new project for a folder, with no landmarks.
Project project_at(const std::filesystem::path& folder, const Locations& locations);
/// One for a folder that may be gone, or on another machine.
Project project_at_path(const std::string& folder);
/// The same path on another machine says nothing.
void drop_path_marks(Project& project);
/// The first of `sources` that lie under `root`, and outside any build folder there.
std::vector<Landmark> landmarks_of(const std::filesystem::path& root,
                                   const std::vector<std::filesystem::path>& sources);
/// Where no build tells which sources count: those with one of the names, and then those nearest to
/// the root. None if no source has any of the names.
std::vector<Landmark> landmarks_under(const std::filesystem::path& root,
                                      const std::set<std::string>& names);
/// Nearest first, and outside hidden folders and build folders. In a huge tree, only some.
std::vector<std::filesystem::path> sources_under(const std::filesystem::path& root);
/// The folder itself, unless it is or lies in a build folder of CMake, Meson or Autotools. Then it
/// is the folder of the sources that were configured there.
std::filesystem::path source_tree_of(const std::filesystem::path& folder);

/// The folders that a command's project may have, from the one that it runs in and that of its
/// source.
class Checkout {
 public:
  Checkout(const std::filesystem::path& folder, const std::filesystem::path& source_folder,
           Locations locations);

  /// The first that is a project's decides. The last is the top of the repository, if there is one.
  [[nodiscard]] const std::vector<std::filesystem::path>& folders() const { return folders_; }
  [[nodiscard]] const Marks& marks_of(std::size_t folder) const { return marks_.at(folder); }
  /// Of all folders, in their order.
  [[nodiscard]] Marks marks() const;
  /// The folder that holds all of the project's landmarks, if one does. It gets the project's id as
  /// a mark, so that it stays that project when they are edited.
  [[nodiscard]] std::optional<std::filesystem::path> copy_of(const Project& project) const;
  /// For a project that is known by names: whether the command's own folders have one of its files.
  [[nodiscard]] bool has_file_of(const Project& project) const;
  /// It then has one folder, and that has one mark.
  [[nodiscard]] bool is_named() const { return named_; }
  [[nodiscard]] bool is_in_repository() const { return in_repository_; }

 private:
  Locations locations_;
  std::vector<std::filesystem::path> own_folders_;
  std::vector<std::filesystem::path> folders_;
  std::vector<Marks> marks_;
  bool named_ = false;
  bool in_repository_ = false;
};

}  // namespace truecost
