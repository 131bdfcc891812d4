#include "daemon/trial/trial_builder.h"

#include <fmt/ranges.h>

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "daemon/profile/offers.h"
#include "models/plan/catalogue.h"
#include "models/plan/milestones.h"
#include "models/statistics/statistics.h"
#include "support/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

// A compile that takes so many times as long as the baseline's, and some seconds more, has stalled.
constexpr double kStallFactor = 5;
constexpr Seconds kStallSlack{1.5};

bool same_functions(const Codes& one, const Codes& other) {
  return std::equal(one.begin(), one.end() - 1, other.begin());
}

/// File-wide settings may act after the point where the codes of functions are named.
std::string outline(std::span<const std::string> functions, const Plan& plan) {
  std::string text = fmt::to_string(fmt::join(functions, " "));
  for (const auto& [key, value] : plan) {
    if (key.layer == Layer::kFile) text += key.unit + describe_setting(key, value);
  }
  return text;
}

Program::Logs logs_by_function(const std::vector<Region>& functions, const auto& logs_of_unit) {
  Program::Logs all;
  for (const Region& function : functions) {
    std::vector<FunctionLog>& copies = all.emplace_back();
    for (const CompileUnit* copy : function.copies) {
      for (const FunctionLog* log : logs_of(function, logs_of_unit(copy))) copies.push_back(*log);
    }
  }
  return all;
}

/// No compile can know that its code runs in a rounding mode which another file has set.
void withhold_beside_reals(Program::Logs& logs) {
  for (FunctionLog& log : logs | std::views::join) {
    if (!log.beside_reals) continue;
    for (Offer& offer : std::exchange(log.offers, {})) {
      const bool harmless = offer.key.knob->keeps_operations;
      offer.key.fp_as_flags_allow = !harmless;
      (harmless ? log.offers : log.withheld).push_back(std::move(offer));
    }
  }
}

}  // namespace

Seconds recent(const std::vector<double>& seconds) {
  return Seconds(median(std::span(seconds).last(std::min<std::size_t>(seconds.size(), 9))));
}

TrialBuilder::TrialBuilder(JobContext& job, BuildTree& tree, const Survey& survey)
    : job_(job), tree_(tree), survey_(survey), ahead_(tree.builder()) {
  if (!survey.affords_search) {
    adopt_surveyed_build();
    return;
  }
  build_baseline();
  if (tree_.builder().watch_what_the_link_inlined()) build_baseline();
}

void TrialBuilder::adopt_surveyed_build() {
  auto program = std::make_shared<Program>();
  program->id = job_.store.add_trial(job_.id, survey_.plan, "baseline", tree_.build_time());
  program->plan = survey_.plan;
  program->snapshot = survey_.snapshot;
  program->machine_code = survey_.snapshot->machine_code();
  program->codes.assign(regions().size() + 1, std::to_string(program->machine_code));
  keep_logs(*program, Program::Logs(regions().size()));
  baseline_ = std::move(program);
  compiles_ahead_ = false;
  reproduces_ordinary_build_ = true;
  full_time_ = survey_.build_time;
  times_.push_back(full_time_.count());
}

// Compiling ahead lacks the environment that the build tool sets, so it must first show that it
// gives the baseline's code.
void TrialBuilder::build_baseline() {
  const Plan& plan = survey_.plan;
  const std::int64_t id = job_.store.add_trial(job_.id, plan, "baseline", tree_.build_time());
  const Seconds started = job_.elapsed();
  const Seconds limit = std::max(job_.time_left(), Seconds(1));
  compile_and_pause(plan, limit);
  compiles_ahead_ = !tree_.timed(
      [&] { return ahead_.compile({plan}, /*watched=*/true, limit, job_.stop).front(); });
  ahead_time_ = job_.elapsed() - started;
  std::shared_ptr<Program> shortcut;
  std::shared_ptr<Program> baseline;
  if (compiles_ahead_ &&
      tree_.build({.plan = plan, .watched = true, .stale = survey_.images, .time_limit = limit})
          .succeeded()) {
    full_time_ = job_.elapsed() - started;
    baseline = shortcut = collect(plan, /*watched=*/true, id);
  }
  if (!shortcut || shortcut->machine_code != survey_.snapshot->machine_code()) {
    ahead_.discard_objects();
    tree_.builder().invalidate_hot_units();
    full_time_ = tree_.build_baseline(/*watched=*/true, survey_.images, plan);
    baseline = collect(plan, /*watched=*/true, id);
    compiles_ahead_ = shortcut && same_functions(shortcut->codes, baseline->codes);
  }
  if (job_.spec.tune) find_loop_regions(*baseline);
  baseline_ = baseline;
  reproduces_ordinary_build_ = baseline->machine_code == survey_.snapshot->machine_code();
  baseline_frames_ = tree_.builder().frames();
  times_.push_back(full_build().count() / static_cast<double>(width()));
  spdlog::info("job {}: candidates are compiled {}", job_.id,
               compiles_ahead_ ? "ahead" : "by the build");
}

void TrialBuilder::set_milestones(const std::string& milestones) {
  paused_early_.reset();
  tree_.builder().set_milestones(milestones);
}

BuildPtr TrialBuilder::build_with_milestones(const std::string& milestones) {
  set_milestones(milestones);
  const Seconds limit = time_limit(full_time_);
  if (milestones != kCensus) compile_and_pause(survey_.plan, limit);
  const Completion done = tree_.build(
      {.plan = survey_.plan, .watched = true, .stale = survey_.images, .time_limit = limit});
  if (!done.succeeded())
    throw Error("with counters in the hot files, the build {}", done.describe_ending());
  return collect(survey_.plan, /*watched=*/true, baseline_->id);
}

void TrialBuilder::keep_milestones(BuildPtr baseline) {
  baseline_ = std::move(baseline);
  has_milestones_ = true;
}

// The survey ran the bare build, whose code lies where the baseline's does.
void TrialBuilder::find_loop_regions(Program& baseline) {
  for (const CommandRun& command : survey_.runs.front()) {
    survey_.profile.attribute(*baseline.snapshot, command.measurement,
                              [&](auto function, auto offset, auto count) {
                                baseline.samples[function][offset] += count;
                              });
  }
  loops_ = LoopRegions(baseline, regions());
  name_codes(baseline, baseline.logs);
  baseline.stretches = loops_.locate(*baseline.snapshot);
}

Seconds TrialBuilder::time_limit(Seconds usual, bool limited) const {
  if (!limited) return std::max(job_.time_left(), kStallSlack + (kStallFactor * usual));
  Seconds limit = kStallSlack + (kStallFactor * usual);
  if (job_.spec.tune && job_.spec.tune->max_compile_growth) {
    limit = usual + (*job_.spec.tune->max_compile_growth * full_time_);
  }
  return std::min(limit, std::max(job_.time_left() - full_time_, 2 * (usual + added_by_best_)));
}

void TrialBuilder::prepare(const std::vector<Plan>& plans, bool watched) {
  if (!compiles_ahead_ || plans.empty()) return;
  const Seconds limit = time_limit(ahead_time_, plans.front() != served_plan_);
  const Seconds started = job_.elapsed();
  auto failures = tree_.timed([&] { return ahead_.compile(plans, watched, limit, job_.stop); });
  const Seconds each = (job_.elapsed() - started) / plans.size();
  for (std::size_t i = 0; i < plans.size(); ++i) {
    prepared_[{plans[i], watched}] = {
        .time = each, .time_limit = limit, .failure = std::move(failures[i])};
  }
}

void TrialBuilder::prepare_shifted(const std::vector<Plan>& plans) {
  if (!compiles_ahead_) return;
  tree_.timed([&] { ahead_.compile_shifted(plans, time_limit(ahead_time_), job_.stop); });
}

BuildPtr TrialBuilder::make(const Plan& plan, BuildKind kind) {
  const bool watched = kind == BuildKind::kWatched;
  const bool limited = plan != served_plan_ || plan.empty();
  if (!prepared_.contains({plan, watched})) prepare({plan}, watched);
  const Prepared ahead = std::move(prepared_[{plan, watched}]);
  prepared_.erase({plan, watched});
  const Seconds limit = ahead.failure ? ahead.time_limit : time_limit(full_time_, limited);
  const Completion done = ahead.failure ? *ahead.failure
                                        : tree_.build({.plan = plan,
                                                       .watched = watched,
                                                       .as_served = kind >= BuildKind::kServed,
                                                       .shifted = kind == BuildKind::kShifted,
                                                       .stale = survey_.images,
                                                       .time_limit = limit});
  ++count_;
  const Seconds time = ahead.failure ? done.wall : ahead.time + done.wall;
  const std::int64_t id = job_.store.add_trial(job_.id, plan, "not-run", time);
  if (!done.succeeded()) {
    record_failure(id, plan, done, limit);
    return nullptr;
  }
  times_.push_back(time.count());
  std::shared_ptr<Program> program = collect(plan, watched, id);
  return limited ? within_limits(std::move(program), tree_.builder().frames()) : program;
}

BuildPtr TrialBuilder::within_limits(std::shared_ptr<Program> program, const Frames& frames) const {
  const std::optional<std::string> excess = survey_.excess(job_.spec, *program->snapshot, frames);
  if (!excess) return program;
  job_.store.set_outcome(program->id, "too-large", *excess);
  return nullptr;
}

std::optional<std::string> TrialBuilder::obstacle_to_patching() const {
  bool only_links_pause = true;
  for (const auto& [key, unit] : tree_.builder().units()) {
    if (const auto flag = flag_against_patching(key); flag && unit.hot())
      return fmt::format("{} is compiled with {}", unit.name(), *flag);
    only_links_pause &= !unit.hot() || uses_thin_lto(key);
  }
  if (compiles_ahead_ || only_links_pause) return std::nullopt;
  return "the hot files do not compile to the same code outside your build";
}

std::unique_ptr<PausedCompiles> TrialBuilder::pause(const Plan& plan) {
  if (auto early = std::move(paused_early_); early && early->plan() == plan) return early;
  return std::make_unique<PausedCompiles>(
      tree_.builder(), plan, job_.scratch / fmt::format("paused-{}", ++pauses_), cores());
}

void TrialBuilder::compile_and_pause(const Plan& plan, Seconds time_limit) {
  if (!job_.spec.tune || obstacle_to_patching()) return;
  paused_early_ = pause(plan);
  tree_.timed([&] { paused_early_->wait(time_limit, job_.stop); });
}

BuildPtr TrialBuilder::admit(std::shared_ptr<Program> program, Program::Logs logs,
                             const std::vector<Frames::Patched>& patches, Seconds time) {
  ++count_;
  program->id = job_.store.add_trial(job_.id, program->plan, "not-run", time);
  if (program->patched) patched_trials_.insert(program->id);
  tree_.note_trial(*program->snapshot);
  name_codes(*program, logs);
  keep_logs(*program, std::move(logs));
  Frames frames;
  for (const Frames::Patched& patch : patches) frames.update(patch, baseline_frames_);
  return within_limits(std::move(program), frames);
}

BuildPtr TrialBuilder::build(const Plan& plan, BuildKind kind) {
  if (kind <= BuildKind::kWatched) return make(plan, watches_all() ? BuildKind::kWatched : kind);
  ahead_.discard_objects();
  tree_.builder().invalidate_hot_units();
  const bool compiled_ahead = std::exchange(compiles_ahead_, false);
  BuildPtr build = make(plan, kind);
  compiles_ahead_ = compiled_ahead;
  return build;
}

std::vector<std::vector<Offer>> TrialBuilder::offers(const Build& watched) {
  return offers_of(as_program(watched), regions(), loops_, job_.spec.fp_as_flags_allow);
}

void TrialBuilder::record_failure(std::int64_t trial, const Plan& plan, const Completion& done,
                                  Seconds limit) {
  const std::string detail =
      "the build " + done.describe_ending() + output_tail(without_stack_dump(done));
  if (done.ending != Ending::kTimedOut) {
    reject(trial, plan, {.outcome = "build-failed", .detail = detail});
  } else if (limit >= kStallSlack + (kStallFactor * std::min(ahead_time_, full_time_))) {
    reject(trial, plan, {.outcome = "build-stalled", .detail = detail});
  } else {
    job_.store.set_outcome(trial, "too-slow-to-build", job_.secrets.hide(detail));
  }
}

void TrialBuilder::reject(std::int64_t trial, const Plan& plan, const Failure& failure) {
  job_.require_free_space();
  spdlog::info("job {}: trial {} is passed over: {}", job_.id, trial, failure.outcome);
  const std::string detail = job_.secrets.hide(failure.detail);
  job_.store.set_outcome(trial, failure.outcome, detail);
  if (patched_trials_.contains(trial)) {
    doubtful_plans_.push_back(plan);
  } else {
    findings_.push_back({failure.outcome, detail, tree_.builder().bind(plan)});
  }
}

Codes TrialBuilder::codes_of(const Program::Logs& logs, const Plan& plan) const {
  Codes codes;
  for (const std::vector<FunctionLog>& copies : logs) {
    std::string& code = codes.emplace_back();
    for (const FunctionLog& copy : copies) code += copy.code;
  }
  std::ranges::move(loops_.codes(logs, plan), std::back_inserter(codes));
  return codes;
}

void TrialBuilder::name_codes(Program& program, const Program::Logs& logs) {
  program.codes = codes_of(logs, program.plan);
  const std::string whole = std::to_string(program.machine_code);
  whole_codes_[outline(std::span(program.codes).first(regions().size()), program.plan)] = whole;
  program.codes.push_back(whole);
}

void TrialBuilder::keep_logs(Program& program, Program::Logs logs) const {
  if (std::ranges::any_of(tree_.builder().units(),
                          [](const auto& unit) { return unit.second.sets_fp_environment(); })) {
    withhold_beside_reals(logs);
  }
  program.logs = std::move(logs);
  program.samples.resize(regions().size());
}

std::shared_ptr<Program> TrialBuilder::collect(const Plan& plan, bool watched, std::int64_t id) {
  auto program = std::make_shared<Program>();
  program->id = id;
  program->plan = plan;
  program->snapshot = tree_.take_snapshot(survey_.images);
  program->machine_code = program->snapshot->machine_code();
  Program::Logs logs =
      logs_by_function(regions(), [](const CompileUnit* unit) -> auto& { return unit->logs(); });
  name_codes(*program, logs);
  if (watched) {
    keep_logs(*program, std::move(logs));
    program->stretches = loops_.locate(*program->snapshot);
  }
  require_linked(*program);
  return program;
}

// The plugin's stamps show which objects an image was really linked from.
void TrialBuilder::require_linked(const Program& program) const {
  const std::set<std::string> current = tree_.builder().stamps();
  const auto complain = [](const fs::path& image) {
    throw Error(
        "the build compiled new code, but {} does not hold it; make --build link and copy all "
        "that --run executes",
        image.string());
  };
  std::map<fs::path, std::set<std::string>> linked;
  for (const auto& [file, image] : program.snapshot->images()) {
    linked[file] = stamps_in(image);
    if (!std::ranges::includes(current, linked[file])) complain(file);
  }
  for (const Region& region : regions()) {
    const auto may_be_linked = [&](const CompileUnit* copy) {
      // The other sources of its command may go into other images.
      const std::string source = copy->source_of(region.symbol, region.local_unit);
      return std::ranges::all_of(copy->logs(), [&](const UnitLog& log) {
        return log.stamp.empty() || linked.at(region.image).contains(log.stamp) ||
               (copy->logs().size() > 1 && fs::path(log.source).filename() != source);
      });
    };
    if (std::ranges::none_of(region.copies, may_be_linked)) complain(region.image);
  }
}

// A preview leaves cold functions unoptimized, so it is trusted only where it gives the baseline's
// code, and used only if it is much cheaper than a build.
void TrialBuilder::try_previews() {
  previewable_.assign(regions().size() + loops_.size(), compiles_ahead_);
  const Seconds started = job_.elapsed();
  const Codes codes = preview({survey_.plan}).front();
  const bool cheap = job_.elapsed() - started < 0.5 * (full_time_ + (survey_.run_time() / 2));
  for (std::size_t i = 0; i < previewable_.size(); ++i) {
    previewable_[i] = cheap && codes[i] == baseline_->codes[i];
  }
  spdlog::info("job {}: a preview takes {:.2f} s, and is used for {} of {} regions", job_.id,
               (job_.elapsed() - started).count(), std::ranges::count(previewable_, true),
               previewable_.size());
}

std::vector<Codes> TrialBuilder::preview(const std::vector<Plan>& plans) {
  if (previewable_.empty()) try_previews();
  std::vector<Codes> all(plans.size(), Codes(previewable_.size() + 1));
  if (std::ranges::count(previewable_, true) == 0) return all;
  const auto logs =
      tree_.timed([&] { return ahead_.preview(plans, time_limit(ahead_time_) / 2, job_.stop); });
  for (std::size_t plan = 0; plan < plans.size(); ++plan) {
    if (!logs[plan]) continue;
    const auto logs_of_unit = [&](const CompileUnit* unit) -> auto& {
      return logs[plan]->at(unit);
    };
    const Codes functions = codes_of(logs_by_function(regions(), logs_of_unit), plans[plan]);
    for (std::size_t i = 0; i < functions.size(); ++i) {
      if (previewable_[i]) all[plan][i] = functions[i];
    }
    const std::string text = outline(std::span(functions).first(regions().size()), plans[plan]);
    const auto built = whole_codes_.find(text);
    all[plan].back() = built == whole_codes_.end() ? text : built->second;
  }
  return all;
}

Seconds TrialBuilder::typical_build() const { return recent(times_); }

}  // namespace truecost
