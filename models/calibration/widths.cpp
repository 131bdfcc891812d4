#include "models/calibration/widths.h"

#include <algorithm>
#include <cmath>

namespace truecost {
namespace {

void count(WidthErrors& errors, double best_speedup, double chosen_speedup) {
  constexpr double kWrongWidth = 1.1;
  const double slowdown = std::max(1.0, best_speedup / chosen_speedup);
  ++errors.loops;
  errors.wrong += slowdown > kWrongWidth ? 1 : 0;
  errors.time_lost += (slowdown - 1 - errors.time_lost) / errors.loops;
}

void measure_loop(ExperimentRunner& runner, std::size_t program, std::size_t index,
                  const Offer& offer, KernelOutcome& kernel) {
  const Decision& own = runner.programs()[program].tasks[index].own.loop;
  std::vector<Experiment> experiments;
  for (const int width : offer.values_to_try())
    experiments.push_back({program, {{offer.key, width}}});
  kernel.symbol = offer.key.function;
  kernel.site = offer.key.site;
  kernel.llvm_width = own.width;
  kernel.speedup_by_width[own.width] = 1;
  for (const ExperimentResult& result : runner.run(experiments)) {
    if (!result.failure.empty()) continue;
    const Observation& seen = result.observations[index];
    if (seen.loop.width == 0) continue;
    kernel.speedup_by_width.emplace(seen.loop.width, std::exp(seen.gain));
    if (own.predicted_cost > 0 && seen.loop.predicted_cost > 0)
      kernel.predicted_by_width[seen.loop.width] = *own.predicted_cost / *seen.loop.predicted_cost;
  }
}

}  // namespace

void measure_widths(ExperimentRunner& runner, Model& model) {
  for (std::size_t number = 0; number < runner.programs().size(); ++number) {
    const CorpusProgram& program = runner.programs()[number];
    for (std::size_t index = 0; index < program.tasks.size(); ++index) {
      const Task& task = program.tasks[index];
      const auto kernel =
          std::ranges::find(model.kernels, program.name + '.' + task.name, &KernelOutcome::name);
      if (!task.main_loop || kernel == model.kernels.end() || !runner.has_time()) continue;
      measure_loop(runner, number, index, *task.main_loop, *kernel);
      if (kernel->speedup_by_width.size() < 2) continue;
      double best = 1;
      for (const auto& [width, speedup] : kernel->speedup_by_width) best = std::max(best, speedup);
      count(model.held_out.llvm, best, 1);
      count(model.held_out.model, best, kernel->speedup);
    }
  }
}

}  // namespace truecost
