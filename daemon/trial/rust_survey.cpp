#include "daemon/trial/rust_survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "daemon/trial/first_look.h"
#include "daemon/trial/hot_code.h"
#include "models/plan/knobs.h"
#include "support/error.h"

namespace truecost {

Plan join_crates(UserBuild& build, const Survey& survey) {
  Plan plan;
  for (auto& [key, unit] : build.units()) {
    if (!key.is_rust() || !unit.report().passed_through.empty() ||
        !std::filesystem::exists(*unit.outputs().begin()))
      continue;
    // The run executes a link to it, or a copy.
    const std::uint64_t code = BinaryImage(*unit.outputs().begin()).code_hash();
    if (std::ranges::none_of(survey.snapshot->images(),
                             [&](const auto& image) { return image.second.code_hash() == code; }))
      continue;
    unit.watch("main");
    plan[{
        .layer = Layer::kFile, .unit = key.sources.front().unit, .knob = knob::kRustWholeProgram}] =
        1;
  }
  return plan;
}

void survey_joined(JobContext& job, BuildTree& tree, WorkloadRunner& runner, Survey& survey,
                   Plan plan) {
  survey.build_time = tree.build_baseline(/*watched=*/false, survey.images, plan);
  std::shared_ptr<const Snapshot> snapshot = tree.take_snapshot(survey.images);
  auto result = first_look(job, runner, survey, *snapshot, /*bar=*/0);
  if (const auto* failure = std::get_if<Failure>(&result)) {
    throw Error(
        "with its crates optimized together, as under lto = \"fat\", the program failed a run "
        "({})\n{}",
        failure->outcome, failure->detail);
  }
  FirstLook& look = std::get<FirstLook>(result);
  job.note(fmt::format("with all crates optimized together, a first look gives {:.2f}x",
                       std::exp(look.gain.mean)));
  survey.profile = Profile(*snapshot, {look.run}, runner.weights(), tree.builder().units());
  survey.snapshot = std::move(snapshot);
  survey.runs = {std::move(look.run)};
  survey.bare_frames = tree.builder().frames();
  survey.plan = std::move(plan);
  survey.gain = look.gain.mean;
  require_hot_code(job, tree.builder(), survey);
  make_hot(survey.profile);
}

}  // namespace truecost
