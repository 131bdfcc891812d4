// The real runner for one instruction set. It stores each experiment as it ends, and answers from
// the store where a calibration that was cut short has already made it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "daemon/calibrate/kernel_libraries.h"
#include "models/calibration/experiment_runner.h"
#include "models/calibration/probes.h"
#include "models/records/cost_model.h"

namespace truecost {

struct InstructionSet {
  /// As in Model.
  std::string march;
  std::string flags;
  VectorUnit unit;
  bool all_widths = true;
  /// The job's elapsed time by which this instruction set should be done.
  Seconds deadline{};
};

class KernelExperiments : public ExperimentRunner {
 public:
  KernelExperiments(JobContext& job, KernelLibraries& libraries, const std::vector<Kernel>& corpus,
                    InstructionSet setting);

  std::vector<OperationTime> time_operations() override;
  std::vector<ExperimentResult> run(const std::vector<Experiment>& experiments) override;
  [[nodiscard]] bool affords(std::size_t kernels) const override;
  [[nodiscard]] int register_bits() const override { return setting_.unit.register_bits; }
  void begin_phase(const std::string& phase) override;

  /// Known once an experiment has run.
  [[nodiscard]] const std::string& isa() const { return isa_; }
  [[nodiscard]] int resumed() const { return resumed_; }

 private:
  /// An experiment that is built and not yet timed.
  struct Built {
    ExperimentRecord record;
    /// By kernel, in the order of the observations.
    std::vector<std::pair<std::size_t, std::string>> files;
  };

  [[nodiscard]] std::string key_of(const std::string& text, const Plan& plan) const;
  [[nodiscard]] std::string source_of(const std::vector<std::size_t>& kernels, int level) const;
  ExperimentRecord measure_operations(const std::vector<Probe>& probes);
  std::vector<Built> build(const std::vector<Experiment>& experiments);
  void build_reference();
  void time(const std::vector<Built*>& all);
  void time_or_blame(std::vector<Built>& all);
  ExperimentResult take_in(const Experiment& experiment, const ExperimentRecord& record);

  JobContext& job_;
  KernelLibraries& libraries_;
  const std::vector<Kernel>& corpus_;
  InstructionSet setting_;
  std::string isa_;
  /// Each kernel's library with LLVM's own code.
  std::map<std::size_t, std::string> references_;
  /// By kernel and code, so that no code is timed twice.
  std::map<std::pair<std::size_t, std::string>, Gains> gains_;
  Seconds time_in_experiments_{};
  std::size_t kernels_built_ = 0;
  std::set<std::string> made_here_;
  int resumed_ = 0;
};

}  // namespace truecost
