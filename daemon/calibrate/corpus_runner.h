// The real runner: the corpus, built for one instruction set.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "daemon/calibrate/task_profile.h"
#include "daemon/calibrate/workbench.h"
#include "models/records/evidence.h"

namespace truecost {

class CorpusRunner : public ExperimentRunner {
 public:
  CorpusRunner(JobContext& job, Workbench& bench, std::string march, std::string flags);

  /// The job's elapsed time by which the next phase should end.
  void begin_phase(const std::string& phase, Seconds deadline);
  /// Builds and profiles programs, the smallest first, while there is time. Throws Error.
  void survey();

  [[nodiscard]] const std::vector<CorpusProgram>& programs() const override { return programs_; }
  std::vector<ExperimentResult> run(const std::vector<Experiment>& experiments) override;
  [[nodiscard]] bool has_time() const override { return job_.elapsed() + last_step_ < deadline_; }

  /// As in Model. Known after the survey.
  [[nodiscard]] const std::string& isa() const { return isa_; }
  /// A program's code, for reproducers.
  [[nodiscard]] Evidence evidence_of(const std::string& name) const;

 private:
  struct Prepared {
    std::filesystem::path source;
    std::string level;
    std::string bitcode;
    std::string own_program;
    std::vector<TaskProfile> tasks;
    /// By task and code, so that no code is timed twice.
    std::map<std::pair<std::size_t, std::string>, Observation> timed;
  };
  /// One task, and the experiments in which it has code that was not timed yet.
  using Untimed = std::map<std::pair<std::size_t, std::size_t>, std::map<std::string, std::size_t>>;

  BuiltFile build(const Prepared& program, const PluginPlan& plan);
  void add_program(Prepared program, const BuiltFile& built);
  void time(const Untimed& untimed, const std::vector<BuiltFile>& builds, bool slows_core,
            std::vector<ExperimentResult>& results);

  JobContext& job_;
  Workbench& bench_;
  std::string march_;
  std::string flags_;
  std::string isa_;
  Seconds deadline_{};
  /// The next is likely to take as long.
  Seconds last_step_{};
  std::vector<CorpusProgram> programs_;
  /// In the same order.
  std::vector<Prepared> prepared_;
};

}  // namespace truecost
