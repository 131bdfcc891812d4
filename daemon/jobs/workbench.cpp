#include "daemon/jobs/workbench.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "daemon/store/plan_messages.h"
#include "models/error.h"
#include "models/statistics.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFewestBaselineRuns = 3;
constexpr std::size_t kMostBaselineRuns = 12;
constexpr double kBaselineShareOfBudget = 0.04;
// A region with no sample still costs something, so that its logarithm exists.
constexpr double kSampleFloor = 0.5;

Seconds recent(std::span<const double> seconds) {
  return Seconds(median(seconds.last(std::min<std::size_t>(seconds.size(), 9))));
}

bool mapped(const CommandRun& run, const fs::path& image) {
  return std::ranges::count(run.measurement.files, image, &MappedFile::path) > 0;
}

}  // namespace

Workbench::Workbench(JobContext& job, BuildTree& tree)
    : job_(job), tree_(tree), runner_(job), survey_(tree.survey(runner_)) {
  runner_.learn_checks();
  for (const Region& region : profile().regions()) {
    for (Unit* copy : region.copies) copy->watch(region.symbol);
  }
  const Seconds build_time = tree_.build_baseline(/*watched=*/true, survey_.images);
  build_times_.push_back(build_time.count());
  const std::int64_t id = job_.store.add_trial(job_.id, {}, "baseline", build_time);
  baseline_ = collect({}, /*watched=*/true, id);

  auto bare = std::make_shared<Program>();
  bare->id = id;
  bare->codes = baseline_->codes;
  bare->snapshot = survey_.snapshot;
  bare->machine_code = bare->snapshot->machine_code();
  bare_ = bare;
  machine_codes_run_ = {baseline_->machine_code, bare_->machine_code};
  measured_.insert(id);
  measure_baseline();
}

void Workbench::measure_baseline() {
  // The first run is the only one on cold caches, so it is stored and not used.
  record(as_program(*bare_), survey_.runs.front());
  const Seconds until = job_.elapsed() + (kBaselineShareOfBudget * job_.budget());
  while (baseline_runs_.size() <
         (job_.elapsed() < until ? kMostBaselineRuns : kFewestBaselineRuns)) {
    if (baseline_runs_.size() == 2 && time_left() < Seconds(0)) break;
    baseline_runs_.push_back(run(*baseline_).value());
  }
}

BuildPtr Workbench::make(const Plan& plan, bool watched) {
  const Seconds stall = Seconds(2) + (6 * Seconds(build_times_.front()));
  const Seconds affordable = std::max(time_left(), 2 * typical_build());
  const Completion done = tree_.build({.plan = plan,
                                       .watched = watched,
                                       .stale = survey_.images,
                                       .time_limit = std::min(stall, affordable)});
  ++builds_;
  const std::int64_t id = job_.store.add_trial(job_.id, plan, "not-run", done.wall);
  if (done.succeeded()) {
    build_times_.push_back(done.wall.count());
    return collect(plan, watched, id);
  }
  if (done.ending != Ending::kTimedOut || stall <= affordable) {
    reject(id, plan,
           {.outcome = done.ending == Ending::kTimedOut ? "build-stalled" : "build-failed",
            .detail = "the build " + done.describe_ending() + output_tail(done)});
  }
  return nullptr;
}

std::shared_ptr<Program> Workbench::collect(const Plan& plan, bool watched, std::int64_t id) {
  auto program = std::make_shared<Program>();
  program->id = id;
  program->plan = plan;
  program->snapshot = tree_.take_snapshot(survey_.images);
  program->machine_code = program->snapshot->machine_code();
  for (const Region& region : profile().regions()) {
    std::string& code = program->codes.emplace_back();
    if (watched) program->logs.emplace_back();
    for (const Unit* copy : region.copies) {
      for (const v1::FunctionLog* log : logs_of(region, copy->logs())) {
        code += log->code();
        if (watched) program->logs.back().push_back(*log);
      }
    }
  }
  program->samples.resize(program->logs.size());
  program->codes.push_back(std::to_string(program->machine_code));
  require_linked(*program);
  return program;
}

// The plugin's stamps show which objects an image was really linked from.
void Workbench::require_linked(const Program& program) const {
  const std::set<std::string> current = tree_.builder().stamps();
  const auto complain = [](const fs::path& image) {
    throw Error(
        "the build compiled new code, but {} does not hold it; make --build link and copy all "
        "that --run executes",
        image.string());
  };
  for (const auto& [file, image] : program.snapshot->images()) {
    if (!std::ranges::includes(current, stamps_in(image))) complain(file);
  }
  for (const Region& region : profile().regions()) {
    const std::set<std::string> linked = stamps_in(program.snapshot->images().at(region.image));
    const auto may_be_linked = [&](const Unit* copy) {
      return std::ranges::includes(linked, copy->stamps());
    };
    if (std::ranges::none_of(region.copies, may_be_linked)) complain(region.image);
  }
}

void Workbench::require_executed(const WorkloadRun& run, fs::file_time_type installed) const {
  for (const fs::path& image : survey_.images) {
    std::error_code missing;
    if (fs::last_write_time(image, missing) != installed) {
      throw Error("the run itself replaces {}; let --build make it, and --run only execute it",
                  image.string());
    }
    for (std::size_t command = 0; command < run.size(); ++command) {
      if (mapped(survey_.runs.front()[command], image) && !mapped(run[command], image)) {
        throw Error("`{}` executed {} once, but not this time; it must do the same work each time",
                    runner_.timed_command(command), image.string());
      }
    }
  }
}

std::optional<Costs> Workbench::run(const Build& build) {
  const Program& program = as_program(build);
  const fs::file_time_type installed = program.snapshot->install();
  if (machine_codes_run_.insert(build.machine_code).second) job_.progress.set_trials(trials() + 1);
  const auto result = runner_.run(sampling_);
  if (const auto* failure = std::get_if<Failure>(&result)) {
    if (build.plan.empty()) Runner::blame_baseline(*failure);
    reject(build.id, build.plan, *failure);
    return std::nullopt;
  }
  require_executed(std::get<WorkloadRun>(result), installed);
  if (measured_.insert(build.id).second) job_.store.set_outcome(build.id, "measured", "");
  return record(program, std::get<WorkloadRun>(result));
}

Costs Workbench::record(const Program& program, const WorkloadRun& run) {
  const std::size_t regions = profile().regions().size();
  const std::vector<double> weights = runner_.weights();
  Costs costs{.regions = std::vector<double>(regions + 1)};
  double log_total = 0;
  double& wall = run_times_.emplace_back();
  for (std::size_t command = 0; command < run.size(); ++command) {
    const Measurement& measured = run[command].measurement;
    std::vector<std::uint64_t> samples(regions);
    profile().attribute(*program.snapshot, measured, [&](auto region, auto offset, auto count) {
      samples[region] += count;
      if (!program.samples.empty()) program.samples[region][offset] += count;
    });
    const double cost = run[command].cost / survey_.runs.front()[command].cost;
    const double per_sample =
        weights[command] * cost / static_cast<double>(measured.total_samples + 1);
    for (std::size_t region = 0; region < regions; ++region) {
      costs.regions[region] += per_sample * (static_cast<double>(samples[region]) + kSampleFloor);
    }
    costs.commands.push_back(cost);
    log_total += weights[command] * std::log(cost);
    wall += measured.completion.wall.count();
    job_.store.add_run({.trial = program.id,
                        .phase = job_.progress.phase(),
                        .command = static_cast<int>(command),
                        .metric = metric_name(runner_.metric()),
                        .cost = run[command].cost,
                        .measurement = &measured,
                        .function_samples = std::move(samples)});
  }
  costs.regions.back() = std::exp(log_total);
  return costs;
}

bool Workbench::passes_checks(const Build& build) {
  as_program(build).snapshot->install();
  const std::optional<Failure> failure = runner_.run_checks();
  if (failure) reject(build.id, build.plan, *failure);
  return !failure;
}

void Workbench::reject(std::int64_t trial, const Plan& plan, const Failure& failure) {
  spdlog::info("job {}: trial {} is passed over: {}", job_.id, trial, failure.outcome);
  job_.store.set_outcome(trial, failure.outcome, failure.detail);
  v1::Finding& finding = findings_.emplace_back();
  finding.set_outcome(failure.outcome);
  finding.set_detail(failure.detail);
  *finding.mutable_plan() = to_message(tree_.builder().bind(plan));
}

std::vector<std::vector<Offer>> Workbench::offers(const Build& watched) {
  return offers_of(as_program(watched), profile().regions());
}

std::vector<Codes> Workbench::preview(const std::vector<Plan>& plans) {
  return {plans.size(), Codes(baseline_->codes.size())};
}

double Workbench::unit_cost() const {
  const std::vector<double> weights = runner_.weights();
  double cost = 0;
  for (std::size_t command = 0; command < weights.size(); ++command) {
    cost += weights[command] * survey_.runs.front()[command].cost;
  }
  return cost;
}

Seconds Workbench::time_left() const { return job_.time_left() - (1.3 * typical_build()); }

Seconds Workbench::typical_build() const { return recent(build_times_); }

Seconds Workbench::typical_run() const { return recent(run_times_); }

}  // namespace truecost
