// Builds a search's trials by patches where it can, and hands the rest to the user's build.
#pragma once

#include "daemon/trial/patched_programs.h"
#include "daemon/trial/trial_builder.h"

namespace truecost {

class PatchingBuilder : public Builder {
 public:
  PatchingBuilder(JobContext& job, BuildTree& tree, const Survey& survey, TrialBuilder& real,
                  Runner& runner);

  void start_from(const Build& best) override;
  BuildPtr build(const Plan& plan, BuildKind kind) override;
  void prepare(const std::vector<Plan>& plans) override;
  std::vector<Codes> preview(const std::vector<Plan>& plans) override;
  std::vector<std::vector<Offer>> offers(const Build& watched) override {
    return real_.offers(watched);
  }
  [[nodiscard]] std::size_t function_of(std::size_t region) const override {
    return real_.function_of(region);
  }
  [[nodiscard]] std::size_t width() const override {
    return programs_ ? real_.cores() : real_.width();
  }
  [[nodiscard]] Seconds typical_build() const override;
  [[nodiscard]] bool needs_full_build(const Plan& plan) const override;
  [[nodiscard]] Seconds full_build() const override { return real_.full_build(); }

  /// What the user's build makes of the same plan, watched. Null if that fails.
  BuildPtr real_build_of(const BuildPtr& build);
  [[nodiscard]] const PatchingWork& work() const { return work_; }

 private:
  struct Prepared {
    PatchSet set;
    /// Null unless it was linked.
    std::shared_ptr<Program> program;
    Seconds time{};
  };

  void patch_on(const Program& base);
  void give_up(const std::string& reason);
  void link(const std::vector<Plan>& plans);
  /// A patched program that failed a run may have been wrongly patched.
  void recheck_failures();
  void count_agreement(const Codes& patched, const Build& real);
  [[nodiscard]] Seconds time_limit() const;

  JobContext& job_;
  BuildTree& tree_;
  const Survey& survey_;
  TrialBuilder& real_;
  Runner& runner_;
  std::unique_ptr<PatchedPrograms> programs_;
  /// What a preview could not patch, less the settings of the best plan of its time.
  std::set<Plan> refused_;
  Plan best_plan_;
  bool gave_up_ = false;
  std::map<Plan, Prepared> prepared_;
  std::vector<double> times_;
  unsigned failed_links_in_a_row_ = 0;
  PatchingWork work_;
};

}  // namespace truecost
