// Notices when a file changes that a job's builds or runs have read. Builds from before and after
// that cannot be compared.
#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "support/error.h"
#include "support/process/file_state.h"
#include "support/process/file_uses.h"

namespace truecost {

class FileChanged : public Error {
 public:
  using Error::Error;
};

class WatchedFiles {
 public:
  WatchedFiles() = default;
  /// The job started when `scratch` was made. What is in the folder above that is truecost's own.
  explicit WatchedFiles(const std::filesystem::path& scratch);

  /// Call after each build. What a build writes is no change.
  void add_build(const FileUses& uses);
  /// From now on only the sources that no build has written are watched.
  void add_untraced_build();
  /// Call after a command's first run. Throws FileChanged if it changed what it had read.
  void add_run(const FileUses& uses, const std::string& command);
  /// For files that the job swaps.
  void forget(const Paths& files);

  /// Throws FileChanged.
  void require_unchanged();
  /// Likewise, but only as often as costs next to no time.
  void glance();

  /// False where a change may have gone unseen: a build was not traced, a generated source varies,
  /// or a file got a new date, as from an edit that was undone.
  [[nodiscard]] bool vouches_for_builds() const { return vouches_; }
  /// Differs where the runs read other data.
  [[nodiscard]] std::string digest_of_inputs() const;
  [[nodiscard]] bool was_built(const std::filesystem::path& file) const {
    return written_by_builds_.wrote(file);
  }
  [[nodiscard]] const Paths& written_by_runs() const { return written_by_runs_.written; }

 private:
  struct Entry {
    FileState state;
    bool is_input = false;
  };

  [[nodiscard]] bool is_ignored(const std::filesystem::path& file) const;
  void add_changes(const Paths& files);
  void compare(const FileUses& latest_build);

  std::filesystem::path own_folder_;
  std::chrono::nanoseconds started_{};
  std::map<std::filesystem::path, Entry> files_;
  FileUses written_by_builds_;
  FileUses written_by_runs_;
  Paths touched_;
  std::optional<std::filesystem::path> changed_;
  std::chrono::steady_clock::time_point next_glance_;
  bool has_built_ = false;
  bool traces_builds_ = true;
  bool vouches_ = true;
};

}  // namespace truecost
