// Programs that differ from one real build, the base, by patches.
#pragma once

#include "daemon/patch/patch_compiler.h"
#include "daemon/patch/recorded_links.h"
#include "daemon/profile/program.h"
#include "daemon/trial/build_tree.h"

namespace truecost {

class PatchedPrograms {
 public:
  /// `base` is watched, and the compiles have its plan. It waits for them, and runs the user's
  /// build once to record its links. Throws Error, with the reason, where that cannot be done.
  PatchedPrograms(JobContext& job, BuildTree& tree, const Survey& survey, Program base,
                  std::unique_ptr<PausedCompiles> paused, std::size_t width, Seconds time_limit);

  [[nodiscard]] const Program& base() const { return base_; }
  std::vector<PatchSet> compile(const std::vector<Plan>& plans, Seconds time_limit);

  /// For each hot function. Offers are left out unless they are asked for.
  [[nodiscard]] Program::Logs logs(const PatchSet& set, bool offers) const;
  /// Stands for the machine code of the linked program, which it can tell with no link.
  [[nodiscard]] std::uint64_t machine_code(const PatchSet& set) const;
  /// Null when a link fails. Safe to call from several threads at once.
  [[nodiscard]] std::shared_ptr<const Snapshot> link(const PatchSet& set, Seconds time_limit) const;

 private:
  [[nodiscard]] bool is_patch_of(const Patch& patch, const Region& region) const;

  JobContext& job_;
  const std::vector<Region>& regions_;
  Program base_;
  std::unique_ptr<PausedCompiles> paused_;
  RecordedLinks links_;
  std::optional<PatchCompiler> compiler_;
  mutable std::atomic<unsigned> links_made_ = 0;
};

}  // namespace truecost
