// Keeps a trial's code from passing for an up-to-date build when the daemon dies during a job.
//
// A file lists the outputs that trials write. A shell waits for a lock that the daemon and the
// supervisors of its commands hold, and if the list is still there then, gives those files an old
// date.
#pragma once

#include <sys/types.h>

#include "support/descriptor.h"
#include "support/stale_files.h"

namespace truecost {

class TreeGuard {
 public:
  /// Does the same for a list that was left in `state`, as by a power cut.
  static void mend_leftovers(const std::filesystem::path& state);

  explicit TreeGuard(const std::filesystem::path& state);
  /// The tree holds no trial any more.
  ~TreeGuard();
  TreeGuard(const TreeGuard&) = delete;
  TreeGuard& operator=(const TreeGuard&) = delete;

  /// Call before a trial writes them. Throws Error when the list cannot be written.
  void watch(const Paths& files);

 private:
  std::filesystem::path list_;
  Descriptor lock_;
  pid_t shell_ = 0;
  Paths listed_;
};

}  // namespace truecost
