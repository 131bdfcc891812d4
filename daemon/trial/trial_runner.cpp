#include "daemon/trial/trial_runner.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/trial/short_runs.h"
#include "models/statistics/statistics.h"
#include "support/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFewestBaselineRuns = 2;
constexpr std::size_t kMostBaselineRuns = 12;
constexpr double kBaselineShareOfBudget = 0.04;
// A region with no sample still costs something, so that its logarithm exists.
constexpr double kSampleFloor = 0.5;
constexpr double kMostSlowdown = 1.25;
// Its pipes and perf events.
constexpr std::size_t kDescriptorsPerRun = 10;

double usual_total(const std::vector<Costs>& runs) {
  std::vector<double> totals;
  totals.reserve(runs.size());
  for (const Costs& costs : runs) totals.push_back(costs.total());
  return median(totals);
}

bool mapped(const CommandRun& run, const fs::path& image) {
  return std::ranges::count(run.measurement.files, image, &MappedFile::path) > 0;
}

}  // namespace

TrialRunner::TrialRunner(JobContext& job, WorkloadRunner& workload, const Survey& survey,
                         TrialBuilder& builds)
    : job_(job), runner_(workload), survey_(survey), builds_(builds) {
  auto bare = std::make_shared<Program>();
  bare->id = survey.plan.empty() ? builds_.baseline()->id
                                 : job.store.add_trial(job.id, {}, "baseline", Seconds());
  bare->codes = builds_.baseline()->codes;
  bare->snapshot = survey_.bare;
  bare->machine_code = bare->snapshot->machine_code();
  bare_ = bare;
  measured_ = {bare_->id, builds_.baseline()->id};
  job.record.compiler = survey_.profile.regions().front().copies.front()->compile().compiler;
  runner_.explain_metric();
  // The first run is the only one on cold caches, so it is stored and not used.
  Program surveyed;
  surveyed.id = builds_.baseline()->id;
  surveyed.snapshot = survey_.snapshot;
  record(surveyed, survey_.runs.front());
  const bool screens = survey.affords_search && !job.spec.one_at_a_time;
  if (job.spec.tune && screens) shorten_long_runs(job, survey, builds, workload);
  // One long run shows that the results repeat.
  baseline_runs_ = runs_of(*builds_.baseline(), runner_.is_shortened() ? 1 : kFewestBaselineRuns);
  purpose_ = RunPurpose::kScreening;
  if (screens) find_lanes();
  purpose_ = RunPurpose::kProfiling;
  if (job.nodes.size() > 1 && lanes_.empty() && survey.affords_search) {
    job.note("these runs need the build tree to themselves, so they use one node");
    job.nodes.resize(1);
  }
}

std::vector<Costs> TrialRunner::runs_of(const Build& build, std::size_t fewest) {
  const Seconds until =
      job_.elapsed() +
      (survey_.affords_search ? kBaselineShareOfBudget * job_.budget() : Seconds());
  std::vector<Costs> runs;
  while (runs.size() < fewest ||
         (runs.size() < kMostBaselineRuns && job_.elapsed() + typical_run() < until)) {
    std::optional<Costs> costs = run(build);
    if (!costs) throw Error("a build that had passed its runs failed one; see `truecost report`");
    runs.push_back(*std::move(costs));
  }
  return runs;
}

std::vector<Costs> TrialRunner::short_runs_of(const Build& build) {
  return runs_of(build, kFewestBaselineRuns);
}

std::size_t TrialRunner::affordable_cores() const {
  std::uint64_t peak_bytes = 1;
  for (const CommandRun& run : survey_.runs.front()) {
    peak_bytes = std::max<std::uint64_t>(peak_bytes, run.measurement.completion.peak_bytes);
  }
  // A command that chooses its CPU would take all lanes to the same one.
  std::size_t cores =
      runner_.chooses_cpus() ? 1 : ::sysconf(_SC_OPEN_MAX) / 2 / kDescriptorsPerRun / kMostAtOnce;
  for (const auto& node : job_.nodes) {
    const NodeFacts& facts = node->facts();
    cores = std::min<std::size_t>(
        {cores, facts.cores.size(), facts.memory_bytes / 4 / kMostAtOnce / peak_bytes});
  }
  return cores;
}

void TrialRunner::note_obstacle() const {
  job_.note("builds are screened one at a time, which is slower and less exact: " + obstacle_);
}

bool TrialRunner::find_cores() {
  if (runner_.metric() == Metric::kWall || runner_.metric() == Metric::kScore) {
    obstacle_ = "the metric is " + metric_name(runner_.metric());
    return false;
  }
  const double cost_alone =
      usual_total(runs_short() ? runs_of(*builds_.baseline(), 1) : baseline_runs_);
  // A round of trials must leave time for others.
  if (job_.time_left() < 4 * kMostAtOnce * typical_run()) {
    obstacle_ = "the run is long for this --budget";
    return false;
  }
  const std::size_t cores = affordable_cores();
  obstacle_ = "copies of the program would take too much memory";
  for (std::size_t count = cores, tries = 0; count > 0; ++tries) {
    if (bears_company(count, cost_alone)) return true;
    if (lanes_.empty()) break;
    // Noise alone can fail one try. Fewer cores share less of the memory's bandwidth.
    if (tries > 0) count /= 2;
  }
  return false;
}

void TrialRunner::find_lanes() {
  const OutputRules& rules = job_.spec.workload.output;
  if (!runs_short() && (!rules.check_command.empty() || !rules.compare_files.empty())) {
    obstacle_ = "--check and --compare need the build tree to themselves";
    return note_obstacle();
  }
  if (find_cores()) return;
  note_obstacle();
  lanes_.clear();
  if (job_.nodes.size() == 1) return;
  for (const auto& node : job_.nodes) lanes_.push_back({.node = node.get()});
  if (!run_isolated(std::vector(lanes_.size(), Block{builds_.baseline()}), lanes_)) lanes_.clear();
}

// Programs that push each other out of the caches are slower together, and rank differently.
bool TrialRunner::bears_company(std::size_t cores, double cost_alone) {
  lanes_.clear();
  for (int core = 0; std::cmp_less(core, cores); ++core) {
    for (const auto& node : job_.nodes)
      lanes_.push_back({node.get(), {node->facts().cores[core]}, /*at_once=*/true});
  }
  const auto costs = run_isolated(std::vector(lanes_.size(), Block(3, builds_.baseline())), lanes_);
  if (!costs) {
    lanes_.clear();
    return false;
  }
  std::vector<double> together;
  for (const BlockCosts& lane : *costs) together.push_back(lane.front().value().total());
  // Other work slows one core, or slows the machine for a spell. Company slows every lane, always.
  const double cost = std::ranges::min(together);
  if (cost > kMostSlowdown * cost_alone &&
      cost > kMostSlowdown * run(*builds_.baseline()).value().total()) {
    obstacle_ = "the program is much slower beside copies of itself";
    return false;
  }
  for (const std::optional<Costs>& twin : costs->front()) twin_runs_.push_back(twin.value());
  return true;
}

void TrialRunner::count_trial(const Build& build) {
  // Confirmation runs no new candidate, whatever layout it gives the winner.
  if (is_sampling() && build.plan != builds_.served_plan() &&
      build.machine_code != builds_.baseline()->machine_code &&
      build.machine_code != bare_->machine_code) {
    trial_codes_.insert(build.machine_code);
  }
  job_.progress.trials = trials();
}

void TrialRunner::install(const Build& build) const {
  job_.first_node().install(as_program(build).snapshot->copies());
}

void TrialRunner::require_executed(const WorkloadRun& run) const {
  for (const fs::path& image : survey_.images) {
    for (std::size_t command = 0; command < run.size(); ++command) {
      if (mapped(survey_.runs.front()[command], image) && !mapped(run[command], image)) {
        throw Error("`{}` executed {} once, but not this time; it must do the same work each time",
                    runner_.timed_command(command), image.string());
      }
    }
  }
}

std::optional<Costs> TrialRunner::run(const Build& build) {
  if (runs_short()) {
    const BuildPtr borrowed(BuildPtr(), &build);
    if (auto costs = run_isolated({{borrowed}}, {{.node = &job_.first_node()}}))
      return costs->front().front();
  }
  // Only a whole run in the tree can tell whether the build is at fault.
  return run_whole(build);
}

std::optional<Costs> TrialRunner::run_whole(const Build& build) {
  const Program& program = as_program(build);
  install(build);
  const Node::Files images(survey_.images.begin(), survey_.images.end());
  const std::vector<std::int64_t> installed = job_.first_node().dates_of(images);
  count_trial(build);
  auto result = runner_.run(is_sampling());
  if (const auto* failure = std::get_if<Failure>(&result);
      failure != nullptr && failure->may_be_chance &&
      (std::ranges::includes(builds_.served_plan(), build.plan) || build.plan == survey_.plan ||
       failed_once_.insert(build.machine_code).second)) {
    const std::string detail = failure->detail;
    result = runner_.run(is_sampling());
    if (std::holds_alternative<WorkloadRun>(result))
      job_.warn("a run failed, and then passed with the same build: " + detail);
  }
  if (const auto* failure = std::get_if<Failure>(&result)) {
    if (build.plan.empty() && !program.from_plan_file) WorkloadRunner::blame_baseline(*failure);
    builds_.reject(build.id, build.plan, *failure);
    return std::nullopt;
  }
  const std::vector<std::int64_t> dates = job_.first_node().dates_of(images);
  if (const auto changed = std::ranges::mismatch(dates, installed).in1; changed != dates.end()) {
    throw Error("the run itself replaces {}; let --build make it, and --run only execute it",
                images[changed - dates.begin()].string());
  }
  return record(program, std::get<WorkloadRun>(result));
}

std::optional<std::vector<BlockCosts>> TrialRunner::run_isolated(const std::vector<Block>& blocks,
                                                                 const std::vector<Lane>& lanes) {
  std::vector<RunSlot> places;
  for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
    for (const BuildPtr& build : blocks[lane]) {
      RunSlot& place = places.emplace_back(lanes[lane].node, job_.node_surroundings());
      place.surroundings.cpus = lanes[lane].cpus;
      place.surroundings.isolation.emplace(as_program(*build).snapshot->copies());
    }
  }
  const auto outcome = runner_.run_isolated(places, lanes.front().at_once);
  const auto* runs = std::get_if<std::vector<WorkloadRun>>(&outcome);
  if (runs == nullptr) {
    obstacle_ = std::get<std::string>(outcome);
    return std::nullopt;
  }
  std::vector<BlockCosts> all;
  double longest_lane = 0;
  auto run = runs->begin();
  for (const Block& block : blocks) {
    BlockCosts& costs = all.emplace_back();
    double lane = 0;
    for (const BuildPtr& build : block) {
      count_trial(*build);
      costs.emplace_back(record(as_program(*build), *run++, &lanes[all.size() - 1]));
      lane += (runs_short() ? short_run_times_ : run_times_).back();
    }
    longest_lane = std::max(longest_lane, lane);
  }
  time_in_runs_ += Seconds(longest_lane);
  return all;
}

std::vector<BlockCosts> TrialRunner::run_blocks(const std::vector<Block>& blocks) {
  if (auto costs = isolates() ? run_isolated(blocks, lanes_) : std::nullopt)
    return *std::move(costs);
  std::vector<BlockCosts> alone = Runner::run_blocks(blocks);
  const auto all_ran = [](const BlockCosts& costs) {
    return std::ranges::all_of(costs, &std::optional<Costs>::has_value);
  };
  // No build is at fault, so it is the isolation.
  if (isolates() && std::ranges::all_of(alone, all_ran)) {
    lanes_.clear();
    note_obstacle();
  }
  return alone;
}

Costs TrialRunner::record(const Program& program, const WorkloadRun& run, const Lane* lane) {
  const bool together = lane != nullptr && lane->at_once;
  const bool is_short = lane != nullptr && runs_short();
  const Node& node = lane != nullptr ? *lane->node : job_.first_node();
  // A short run may end before it loads a library.
  if (!is_short) require_executed(run);
  if (measured_.insert(program.id).second) job_.store.set_outcome(program.id, "measured", "");
  const std::size_t functions = survey_.profile.regions().size();
  const std::size_t regions = functions + builds_.loops().size();
  const std::vector<double> weights = runner_.weights();
  Costs costs{.regions = std::vector<double>(regions + 1)};
  double log_total = 0;
  double log_seconds = 0;
  double& wall = (is_short ? short_run_times_ : run_times_).emplace_back();
  for (std::size_t command = 0; command < run.size(); ++command) {
    const Measurement& measured = run[command].measurement;
    std::vector<std::uint64_t> samples(regions);
    survey_.profile.attribute(*program.snapshot, measured,
                              [&](auto function, auto offset, auto count) {
                                samples[function] += count;
                                const std::size_t part = program.region_at(function, offset);
                                if (part != function) samples[part] += count;
                                if (!program.samples.empty())
                                  program.samples[function][offset] += count;
                              });
    const double cost = run[command].cost / runner_.first_cost(command, is_short);
    const double per_sample =
        weights[command] * cost / static_cast<double>(measured.total_samples + 1);
    for (std::size_t region = 0; region < regions; ++region) {
      costs.regions[region] += per_sample * (static_cast<double>(samples[region]) + kSampleFloor);
    }
    samples.resize(functions);
    costs.commands.push_back(cost);
    costs.samples += static_cast<double>(measured.total_samples);
    log_total += weights[command] * std::log(cost);
    const double seconds = (together ? measured.task_clock : measured.completion.wall).count();
    wall += seconds;
    log_seconds += weights[command] *
                   std::log(job_.spec.workload.server ? measured.task_clock.count() : seconds);
    job_.store.add_run({.trial = program.id,
                        .host = node.facts().host,
                        .phase = together || is_short ? "screen" : job_.progress.phase,
                        .command = static_cast<int>(command),
                        .metric = metric_name(runner_.metric()),
                        .cost = run[command].cost,
                        .measurement = &measured,
                        .function_samples = std::move(samples)});
  }
  if (lane == nullptr) time_in_runs_ += Seconds(wall);
  costs.regions.back() = std::exp(log_total);
  if (runner_.metric() == Metric::kCycles) costs.seconds = std::exp(log_seconds);
  return costs;
}

BuildPtr TrialRunner::with_samples(const BuildPtr& build) {
  // A confirmation's runs leave none.
  if (!std::ranges::all_of(as_program(*build).samples, [](auto& each) { return each.empty(); }))
    return build;
  BuildPtr watched =
      as_program(*build).logs.empty() ? builds_.build(build->plan, BuildKind::kWatched) : build;
  if (!watched) return nullptr;
  const Program& program = as_program(*watched);
  if (runner_.is_shortened()) {
    purpose_ = RunPurpose::kScreening;
    return run(program) ? watched : nullptr;
  }
  install(program);
  const auto result = runner_.run(/*sample=*/true);
  if (std::holds_alternative<Failure>(result)) return nullptr;
  for (const CommandRun& command : std::get<WorkloadRun>(result)) {
    survey_.profile.attribute(*program.snapshot, command.measurement,
                              [&](auto function, auto offset, auto count) {
                                program.samples[function][offset] += count;
                              });
  }
  return watched;
}

bool TrialRunner::passes_checks(const Build& build) {
  install(build);
  const std::optional<Failure> failure = runner_.run_checks();
  if (failure) builds_.reject(build.id, build.plan, *failure);
  return !failure;
}

double TrialRunner::unit_cost() const {
  const std::vector<double> weights = runner_.weights();
  double cost = 0;
  for (std::size_t command = 0; command < weights.size(); ++command) {
    cost += weights[command] * runner_.first_cost(command);
  }
  return cost;
}

double TrialRunner::baseline_cost() const {
  return unit_cost() * usual_total(baseline_runs_) * std::exp(survey_.gain);
}

Seconds TrialRunner::typical_run() const {
  if (!runs_short()) return whole_run();
  return short_run_times_.empty() ? Seconds() : recent(short_run_times_);
}

Seconds TrialRunner::whole_run() const { return recent(run_times_); }

}  // namespace truecost
