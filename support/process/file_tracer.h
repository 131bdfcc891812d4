// Works out a command's FileUses from its system calls, each seen before it takes effect.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "support/descriptor.h"
#include "support/process/file_calls.h"
#include "support/process/file_state.h"
#include "support/process/file_uses.h"

namespace truecost {

class FileTracer {
 public:
  void see(FileCall call, const std::filesystem::path& file);
  /// Call once the command is gone. Nothing if no call could be seen.
  std::optional<FileUses> finish();

 private:
  struct Use {
    std::optional<FileStatus> when_read;
    /// With a digest where the command may have read it by then.
    std::optional<FileState> before_write;
    bool read_first = false;
    bool touched = false;
  };

  void note(FileCall call, const std::filesystem::path& file);
  /// Fortran and HDF5 open inputs and outputs alike, and `sort` opens its output before its input.
  /// So the first read or write has to tell which a file is.
  void take_first_accesses();

  std::map<std::filesystem::path, Use> uses_;
  /// As the command spelled them.
  std::unordered_set<std::string> read_;
  Descriptor accesses_;
  std::multimap<int, Use*> by_inotify_watch_;
  bool lacked_rights_ = false;
};

}  // namespace truecost
