// A copy of the programs and libraries that one build made, so that builds can be run in turn
// with no rebuild between them.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "daemon/binary/binary_image.h"
#include "daemon/binary/source_lines.h"
#include "support/process/isolation.h"
#include "support/stale_files.h"

namespace truecost {

class Snapshot {
 public:
  using Maker =
      std::function<void(const std::filesystem::path& file, const std::filesystem::path& place)>;

  /// Copies `files` into `folder`, which is removed with this object.
  Snapshot(const Paths& files, std::filesystem::path folder);
  /// Has `make` put another version of each file at the place that it is given.
  Snapshot(const Paths& files, std::filesystem::path folder, const Maker& make);
  ~Snapshot();
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  /// To be put where the build had left them, or shown there to an isolated run.
  [[nodiscard]] Isolation::StandIns copies() const;

  /// By the path in the build tree.
  [[nodiscard]] const std::map<std::filesystem::path, BinaryImage>& images() const {
    return images_;
  }
  [[nodiscard]] std::filesystem::path copy_of(const std::filesystem::path& file) const;
  [[nodiscard]] std::uint64_t machine_code() const;
  [[nodiscard]] std::uint64_t code_size() const;

 private:
  std::filesystem::path folder_;
  std::map<std::filesystem::path, BinaryImage> images_;
};

/// Opens each image's debug information once. A snapshot does not keep it, because it is large.
class LineTables {
 public:
  explicit LineTables(const Snapshot& snapshot) : snapshot_(snapshot) {}

  const SourceLines& of(const std::filesystem::path& image) {
    return open_.try_emplace(image, snapshot_.copy_of(image)).first->second;
  }

 private:
  const Snapshot& snapshot_;
  std::map<std::filesystem::path, SourceLines> open_;
};

/// What the plugin left in the objects that an image was linked from.
std::set<std::string> stamps_in(const BinaryImage& image);

}  // namespace truecost
