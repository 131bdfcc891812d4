#include "daemon/build/snapshot.h"

#include <boost/container_hash/hash.hpp>
#include <iterator>
#include <utility>

#include "support/error.h"

namespace truecost {

namespace fs = std::filesystem;

Snapshot::Snapshot(const Paths& files, fs::path folder)
    : Snapshot(files, std::move(folder), [](const fs::path& file, const fs::path& place) {
        if (!fs::exists(file)) {
          throw Error(
              "the run executes {}, which the build did not leave there; run the built file",
              file.string());
        }
        fs::copy_file(file, place);
      }) {}

Snapshot::Snapshot(const Paths& files, fs::path folder, const Maker& make)
    : folder_(std::move(folder)) {
  fs::create_directories(folder_);
  for (const fs::path& file : files) {
    const fs::path place = folder_ / std::to_string(images_.size());
    make(file, place);
    images_.emplace(file, place);
  }
}

Snapshot::~Snapshot() {
  std::error_code already_gone;
  fs::remove_all(folder_, already_gone);
}

fs::path Snapshot::copy_of(const fs::path& file) const {
  return folder_ / std::to_string(std::distance(images_.begin(), images_.find(file)));
}

Isolation::StandIns Snapshot::copies() const {
  Isolation::StandIns all;
  for (const auto& [file, image] : images_) all[file] = copy_of(file);
  return all;
}

std::uint64_t Snapshot::machine_code() const {
  std::size_t hash = 0;
  for (const auto& [file, image] : images_) boost::hash_combine(hash, image.code_hash());
  return hash;
}

std::uint64_t Snapshot::code_size() const {
  std::uint64_t size = 0;
  for (const auto& [file, image] : images_) {
    for (const Symbol& function : image.functions()) size += function.size;
  }
  return size;
}

std::set<std::string> stamps_in(const BinaryImage& image) {
  std::set<std::string> stamps;
  for (const std::string& comment : image.comments()) {
    if (comment.starts_with("truecost ")) stamps.insert(comment);
  }
  return stamps;
}

}  // namespace truecost
