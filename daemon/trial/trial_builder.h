// Turns a job's plans into programs, in the cheapest way that is known to give the same code as the
// user's own build, and keeps the record of each.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/build/ahead_compiler.h"
#include "daemon/profile/loop_regions.h"
#include "daemon/profile/program.h"
#include "daemon/trial/build_tree.h"

namespace truecost {

class TrialBuilder {
 public:
  /// Builds the watched baseline. Throws Error when that fails.
  TrialBuilder(JobContext& job, BuildTree& tree, const Survey& survey);

  /// Compiles for the next calls of make(), on all cores.
  void prepare(const std::vector<Plan>& plans, bool watched);
  /// Null when the build fails or breaks a limit.
  BuildPtr make(const Plan& plan, bool watched, bool shifted = false);
  /// With no shortcut and no added debug information, as the plan would be served. With
  /// `shifted`, the same code lies at other addresses.
  BuildPtr make_as_served(const Plan& plan, bool shifted = false);
  /// See Lab::preview.
  std::vector<Codes> preview(const std::vector<Plan>& plans);
  /// Records a trial that went wrong.
  void reject(std::int64_t trial, const Plan& plan, const Failure& failure);

  [[nodiscard]] const BuildPtr& baseline() const { return baseline_; }
  [[nodiscard]] const LoopRegions& parts() const { return parts_; }
  [[nodiscard]] std::size_t width() const { return compiles_ahead_ ? ahead_.width() : 1; }
  [[nodiscard]] Seconds typical_time() const;
  /// Of a build of the hot files with no shortcut.
  [[nodiscard]] Seconds full_time() const { return full_time_; }
  [[nodiscard]] unsigned count() const { return count_; }
  [[nodiscard]] const std::vector<v1::Finding>& findings() const { return findings_; }

 private:
  struct Prepared {
    /// Its part of the time that its batch took.
    Seconds time{};
    Seconds time_limit{};
    std::optional<Completion> failure;
  };

  [[nodiscard]] const std::vector<Region>& regions() const { return survey_.profile.regions(); }
  void build_baseline();
  void find_parts(Program& baseline);
  void try_previews();
  [[nodiscard]] Seconds time_limit(Seconds usual) const;
  /// Describes a limit on size that the last build breaks.
  [[nodiscard]] std::optional<std::string> excess_of(const Program& program) const;
  void record_failure(std::int64_t trial, const Plan& plan, const Completion& done, Seconds limit);
  /// Of all regions but the whole program.
  [[nodiscard]] Codes codes_of(const Program::Logs& logs, const Plan& plan) const;
  void name_codes(Program& program, const Program::Logs& logs);
  std::shared_ptr<Program> collect(const Plan& plan, bool watched, std::int64_t id);
  void require_linked(const Program& program) const;

  JobContext& job_;
  BuildTree& tree_;
  const Survey& survey_;
  AheadCompiler ahead_;
  bool compiles_ahead_ = true;
  BuildPtr baseline_;
  Frames baseline_frames_;
  LoopRegions parts_;
  Seconds full_time_{};
  Seconds ahead_time_{};
  std::map<std::pair<Plan, bool>, Prepared> prepared_;
  /// For each region; empty until previews are first asked for.
  std::vector<bool> previewable_;
  /// Names a program's machine code by what a preview can tell of it.
  std::map<std::string, std::string> whole_codes_;
  std::vector<double> times_;
  std::vector<v1::Finding> findings_;
  unsigned count_ = 0;
};

/// The median of the last few.
Seconds recent(const std::vector<double>& seconds);

}  // namespace truecost
