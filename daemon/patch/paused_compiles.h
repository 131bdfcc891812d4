// The hot compiles, run once more and left paused, so that a function can be taken through the rest
// of the pipeline again without the others. Their patchable objects wait in the job's cache. With
// ThinLTO it is the link that optimizes, and so the link that is paused.
#pragma once

#include <future>
#include <optional>

#include "daemon/build/snapshot.h"
#include "daemon/build/user_build.h"
#include "daemon/patch/recorded_links.h"
#include "models/plan/patch_protocol.h"

namespace truecost {

struct PausedSource {
  const CompileUnit* unit = nullptr;
  std::filesystem::path folder;
  /// Without its folder.
  std::string name;
  /// For each function of the patchable object, those that were inlined into it.
  std::map<std::string, std::set<std::string>> functions;
  /// Those that other files may hold a copy of.
  std::set<std::string> shared;
  /// The programs and libraries that hold its object.
  Paths images;
  /// It is a module of a link, and so may hold functions of any file.
  bool in_link = false;
};

class PausedCompiles {
 public:
  /// Starts the first `width` of them. `folder` is removed with this object.
  PausedCompiles(UserBuild& builder, const Plan& plan, std::filesystem::path folder,
                 std::size_t width);
  ~PausedCompiles();
  PausedCompiles(const PausedCompiles&) = delete;
  PausedCompiles& operator=(const PausedCompiles&) = delete;

  /// Until all have paused, one has failed, or a stop is requested.
  void wait(Seconds time_limit, const std::stop_token& stop);
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// Once they have paused.
  [[nodiscard]] const std::vector<PausedSource>& sources() const { return sources_; }
  /// Finds each source's images in a build of the patchable objects, and forgets those with none.
  void find_in(const Snapshot& build);
  /// Once the compiles have paused: starts the links that ThinLTO works in, and says if there are
  /// any.
  bool add_links(const RecordedLinks& links);
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  struct Compile {
    /// Null for a link.
    const CompileUnit* unit = nullptr;
    /// Only for a link.
    std::filesystem::path image;
    std::filesystem::path folder;
    Command command;
    std::future<Completion> done;
    bool is_read = false;
  };

  /// Starts as many as there is room for. Returns whether all have paused.
  bool advance();
  void read_sources(const Compile& compile);
  /// The hot unit that a link's module was compiled by; null if none was.
  [[nodiscard]] const CompileUnit* unit_of(const UnitLog& module) const;

  Plan plan_;
  std::filesystem::path folder_;
  std::size_t width_;
  std::stop_source end_;
  std::vector<Compile> compiles_;
  std::vector<const CompileUnit*> thin_units_;
  std::vector<PausedSource> sources_;
  std::optional<std::string> failure_;
};

bool uses_thin_lto(const CompileKey& compile);
/// The flag for which a unit's functions cannot be patched, if it has one.
std::optional<std::string> flag_against_patching(const CompileKey& compile);

enum class PatchOutcome : std::uint8_t { kMade, kRefused, kStalled };

/// Has the patches for `plan` written into `task`, a new folder. Safe to call from several threads.
PatchOutcome ask_for_patches(const PausedSource& source, Pause from, const PluginPlan& plan,
                             const std::filesystem::path& task, Seconds time_limit,
                             const std::stop_token& stop);

}  // namespace truecost
