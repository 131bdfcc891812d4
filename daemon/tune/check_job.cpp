#include "daemon/tune/check_job.h"

#include "daemon/nodes/local_node.h"
#include "daemon/trial/trials.h"
#include "models/search/comparison.h"
#include "support/error.h"

namespace truecost {
namespace {

CheckResult compare_with_bare(JobContext& job, Trials& trials, const BuildPtr& planned) {
  CheckResult result{.speedup = to_speedup({}, Confirmation::kConfidence),
                     .baseline_cost = trials.runner.baseline_cost(),
                     .verdict = "the plan changes none of the hot code"};
  if (planned->machine_code == trials.runner.bare()->machine_code) return result;
  job.begin_phase("confirm");
  trials.runner.use_for(RunPurpose::kConfirming);
  std::mt19937_64 random(job.spec.seed);
  Comparison comparison(trials.runner, trials.runner.bare(), planned, /*min_gain=*/0, random);
  if (!trials.runner.passes_checks(*planned) || !comparison.settle(trials, Seconds())) {
    result.verdict = "with the plan, " + trials.builder.findings().back().detail;
    return result;
  }
  result.passed = comparison.won();
  result.speedup = comparison.speedup();
  result.baseline_cost = trials.runner.unit_cost() * comparison.reference_cost();
  result.verdict = result.passed             ? "the plan beats the bare build"
                   : result.speedup.high < 1 ? "the plan is slower than the bare build"
                   : result.speedup.low > 1  ? comparison.verdict(job.record.workload)
                                             : "the plan cannot be told from the bare build";
  return result;
}

}  // namespace

void check_plan_file(JobContext& job, BuildTree& tree) {
  job.begin_phase("baseline");
  Trials trials(job, tree, [](WorkloadRunner& /*runner*/, Survey survey) {
    survey.affords_search = false;
    return survey;
  });
  if (!tree.restore()) throw Error("the build fails with the plan");
  // That build was not traced, and has written files that were watched.
  job.watched = WatchedFiles(job.scratch);

  const auto planned = std::make_shared<Program>();
  planned->id = job.store.add_trial(job.id, {}, "not-run", Seconds());
  planned->from_plan_file = true;
  planned->codes = trials.baseline().codes;
  planned->snapshot = std::make_shared<Snapshot>(trials.survey.images, job.scratch / "planned");
  planned->machine_code = planned->snapshot->machine_code();
  try {
    job.record.check = compare_with_bare(job, trials, planned);
  } catch (...) {
    LocalNode::install_copies(planned->snapshot->copies());
    throw;
  }
  LocalNode::install_copies(planned->snapshot->copies());
  job.record.check->metric = metric_name(trials.workload.metric());
}

}  // namespace truecost
