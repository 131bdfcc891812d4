// Tells which project a folder is a checkout of. docs/projects.md has the rules.
//
// A mark is a digest of something that identifies a folder: the name in its truecost.toml, its
// place in a Git repository, its inode, or its path. A project has many, and a mark has one
// project.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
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
/// CMake, Meson or Autotools has configured it.
bool is_configured_for_build(const std::filesystem::path& folder);

/// Where a command works: the folder that it runs in, and that of its source.
class Checkout {
 public:
  Checkout(const std::vector<std::filesystem::path>& folders, Locations locations);

  /// Of those folders and the ones above them. The first that a project has decides.
  [[nodiscard]] const Marks& marks() const { return marks_; }
  /// Whether one of the folders holds all of the project's landmarks. If so it gets the project's
  /// id as a mark, so that it stays that project when they are edited.
  [[nodiscard]] bool is_copy_of(const Project& project) const;
  /// For a project that is known by names: whether the command's own folders have one of its files.
  [[nodiscard]] bool has_file_of(const Project& project) const;
  [[nodiscard]] bool is_named() const { return named_; }

 private:
  Locations locations_;
  std::vector<std::filesystem::path> own_folders_;
  std::vector<std::filesystem::path> all_folders_;
  Marks marks_;
  bool named_ = false;
};

}  // namespace truecost
