// Runs the user's build command so that it compiles with a given plan.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "daemon/build/compile_exchange.h"
#include "daemon/build/compile_unit.h"
#include "daemon/build/frames.h"
#include "daemon/build/watched_files.h"
#include "support/process/process.h"
#include "support/stale_files.h"

namespace truecost {

struct BuildSetting {
  std::string command;
  Surroundings surroundings;
  std::filesystem::path scratch;
  bool fp_as_flags_allow = false;
  /// What ordinary builds take their plan from. Empty: the daemon.
  std::filesystem::path plan_file;
  /// The cost model beneath a compile's plan. Called from any thread.
  std::function<Plan(const CompileKey&)> model;
};

struct BuildRequest {
  Plan plan;
  bool watched = false;
  /// Each hot unit gets every template's overrides, as in an ordinary build.
  bool as_served = false;
  /// The hot code goes to other addresses.
  bool shifted = false;
  /// If set, the hot units count how often their code runs: "plain", or "atomic" for threads.
  std::string counting;
  /// If set, the hot units take their patchable objects, and links are recorded in this folder.
  std::filesystem::path links;
  /// To be made again, beside the objects that the plan changes.
  Paths stale;
  Seconds time_limit{};
};

class UserBuild {
 public:
  UserBuild(BuildSetting setting, CompileExchange& exchange, WatchedFiles& watched)
      : setting_(std::move(setting)),
        folders_(setting_.surroundings.directory, setting_.command),
        exchange_(exchange),
        watched_(watched) {}

  /// Throws Error when a source has changed, or the build succeeds without the compiles that the
  /// plan calls for.
  Completion build(const BuildRequest& request, const std::stop_token& stop);
  /// The build as the user runs it, with whatever plan is served. Nothing can cancel it.
  [[nodiscard]] Completion build_ordinarily(const Paths& stale, Seconds time_limit) const;

  /// Full LTO inlines functions whose loops were decided in their own files. This makes those hot
  /// too, and returns whether there were any.
  bool watch_what_the_link_inlined();
  /// The next build compiles them again, whatever its plan.
  void invalidate_hot_units();
  /// From now on, links through the wrapper leave a copy of their output in the folder.
  void keep_links_in(std::filesystem::path folder) { unstripped_ = std::move(folder); }
  /// For all later watched compiles; see kMilestonesVariable.
  void set_milestones(std::string milestones);

  /// A unit's address never changes.
  [[nodiscard]] std::map<CompileKey, CompileUnit>& units() { return units_; }
  [[nodiscard]] std::set<std::string> stamps() const;
  [[nodiscard]] const Frames& frames() const { return frames_; }
  /// Of every build so far.
  [[nodiscard]] const std::set<std::string>& all_stamps() const { return all_stamps_; }
  /// What the builds have written, anywhere, since there are hot units.
  [[nodiscard]] const Paths& written_by_trials() const { return written_by_trials_; }
  [[nodiscard]] bool traces_files() const { return traces_files_; }
  /// A search's plan as the compiles get it, all in one.
  [[nodiscard]] Plan bind(const Plan& plan) const;
  /// What the wrapper is given for a plan.
  [[nodiscard]] PluginPlan over_model(PluginPlan plan, const CompileKey& compile) const;
  /// Likewise, when one unit is compiled outside the build.
  [[nodiscard]] PluginPlan ahead_request(const CompileUnit& unit, const Plan& plan,
                                         bool watched) const {
    return over_model(unit.request(plan, setting_.fp_as_flags_allow, watched), unit.compile());
  }
  [[nodiscard]] const BuildFolders& folders() const { return folders_; }
  [[nodiscard]] const BuildSetting& setting() const { return setting_; }
  /// The caller's, with what the wrapper needs in a job.
  [[nodiscard]] Surroundings job_surroundings() const;
  [[nodiscard]] std::filesystem::path cache() const { return setting_.scratch / "cache"; }

 private:
  /// Its own, unless only a macro such as a build number has changed since the same command's last.
  [[nodiscard]] CompileKey key_of(const CompileKey& compile,
                                  const std::vector<std::filesystem::path>& outputs) const;
  [[nodiscard]] PluginPlan request_for(const CompileUnit& unit, const BuildRequest& request) const;
  Completion run_traced(Command command, const Paths& stale, const std::stop_token& stop);
  void take_in_files(std::optional<FileUses> uses, const Paths& stale,
                     const std::vector<CompileReport>& reports);
  void take_in_links(const std::vector<CompileReport>& reports);

  BuildSetting setting_;
  BuildFolders folders_;
  CompileExchange& exchange_;
  WatchedFiles& watched_;
  std::map<CompileKey, CompileUnit> units_;
  Frames frames_;
  std::set<std::string> all_stamps_;
  Paths written_by_trials_;
  std::string milestones_;
  std::filesystem::path unstripped_;
  bool traces_files_ = true;
};

/// The files whose dates decide whether a unit is compiled again.
Paths dated_outputs(const CompileUnit& unit);

}  // namespace truecost
