// The links that made a run's programs and libraries, kept so that they can be done again with
// patches added, and with no call of the user's build.
#pragma once

#include "support/process/process.h"

namespace truecost {

class RecordedLinks {
 public:
  /// Readies `folder` for a build to record in; see BuildRequest::links. Throws Error without lld.
  RecordedLinks(std::filesystem::path folder, Paths images, Surroundings surroundings);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// After that build. Throws Error for an image whose link it did not see.
  void take_in();

  [[nodiscard]] const Paths& images() const { return images_; }
  /// Does an image's link again, with ThinLTO's hot modules paused in folders under `folder`. It
  /// then writes kAllPaused there, and waits to be ended.
  [[nodiscard]] Command pausing_command(const std::filesystem::path& image,
                                        const std::filesystem::path& folder) const;
  /// From then on, replays take the objects that this link has made, and not its bitcode.
  void take_objects(const std::filesystem::path& image) const;

  /// Safe to call from several threads at once.
  [[nodiscard]] Completion replay(const std::filesystem::path& image, const Paths& patches,
                                  const std::filesystem::path& output, Seconds time_limit,
                                  const std::stop_token& stop) const;

 private:
  [[nodiscard]] Command link(const std::filesystem::path& image,
                             const std::filesystem::path& output) const;

  std::filesystem::path folder_;
  Paths images_;
  Surroundings surroundings_;
  /// For each image, the folder of its link.
  std::map<std::filesystem::path, std::filesystem::path> records_;
};

}  // namespace truecost
