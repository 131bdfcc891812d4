#include "daemon/trial/patching_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

// A new base costs about one build, or more with ThinLTO, which the trials after it must repay.
constexpr double kBuildsLeftForNewBase = 6;
constexpr unsigned kMostFailedLinks = 4;

/// The settings that can change other code than one function's own.
Plan wide_part(Plan plan) {
  std::erase_if(plan, [](const auto& entry) {
    return entry.first.layer == Layer::kFunction && !entry.first.knob->acts_early;
  });
  return plan;
}

Plan added_to(const Plan& best, const Plan& plan) {
  Plan added;
  std::ranges::set_difference(plan, best, std::inserter(added, added.end()));
  return added;
}

}  // namespace

PatchingBuilder::PatchingBuilder(JobContext& job, BuildTree& tree, const Survey& survey,
                                 TrialBuilder& real, Runner& runner)
    : job_(job), tree_(tree), survey_(survey), real_(real), runner_(runner) {
  if (const std::optional<std::string> obstacle = real.obstacle_to_patching()) give_up(*obstacle);
}

void PatchingBuilder::give_up(const std::string& reason) {
  gave_up_ = true;
  prepared_.clear();
  programs_.reset();
  job_.note(job_.secrets.hide(
      fmt::format("each trial takes your whole build, about {:.1f} s, and not only the functions "
                  "that it changes: {}",
                  real_.typical_build().count(), reason)));
}

Seconds PatchingBuilder::time_limit() const { return real_.compile_time_limit(); }

void PatchingBuilder::patch_on(const Program& base) {
  prepared_.clear();
  programs_.reset();
  try {
    programs_ = std::make_unique<PatchedPrograms>(
        job_, tree_, survey_, base, real_.pause(base.plan), real_.cores(), job_.time_left() / 2);
  } catch (const FileChanged&) {
    throw;
  } catch (const Error& obstacle) {
    give_up(obstacle.what());
  }
}

void PatchingBuilder::start_from(const Build& best) {
  if (gave_up_) return;
  best_plan_ = best.plan;
  const Plan wide = wide_part(best.plan);
  real_.note_slower_best(as_program(best).added_compile_time);
  const bool links_again = std::ranges::any_of(tree_.builder().units(), [](const auto& entry) {
    return entry.second.hot() && uses_thin_lto(entry.first);
  });
  const bool affordable = links_again ? job_.time_left() > 2 * kBuildsLeftForNewBase * full_build()
                                      : real_.has_paused(best.plan) ||
                                            job_.time_left() > kBuildsLeftForNewBase * full_build();
  if (!programs_ && links_again && !affordable)
    return give_up("the budget is too short to repay the two links that patches for ThinLTO take");
  if (programs_ && (wide == wide_part(programs_->base().plan) || !affordable)) return;
  patch_on(as_program(wide == real_.baseline()->plan ? *real_.baseline() : best));
}

std::vector<Codes> PatchingBuilder::preview(const std::vector<Plan>& plans) {
  if (!programs_) return real_.preview(plans);
  // One slow compile must not take the confirmation's time.
  const Seconds limit = std::min(time_limit(), std::max(job_.time_left() / 4, 2 * full_build()));
  const auto sets = tree_.timed([&] { return programs_->compile(plans, limit); });
  std::vector<Codes> all(plans.size(), Codes(programs_->base().codes.size()));
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (sets[i].outcome != PatchOutcome::kMade) {
      refused_.insert(added_to(best_plan_, plans[i]));
      continue;
    }
    all[i] = real_.codes_of(programs_->logs(sets[i], /*offers=*/false), plans[i]);
    all[i].push_back(std::to_string(programs_->machine_code(sets[i])));
  }
  return all;
}

void PatchingBuilder::link(const std::vector<Plan>& plans) {
  const Seconds started = job_.elapsed();
  std::vector<Prepared> all = tree_.timed([&] {
    std::vector<Prepared> made;
    for (PatchSet& set : programs_->compile(plans, time_limit())) made.push_back({std::move(set)});
    run_side_by_side(made.size(), width(), [&](std::size_t i) {
      if (made[i].set.outcome != PatchOutcome::kMade) return;
      const auto snapshot = programs_->link(made[i].set, time_limit());
      if (!snapshot) return;
      Program& program = *(made[i].program = std::make_shared<Program>());
      program.plan = plans[i];
      program.snapshot = snapshot;
      program.machine_code = programs_->machine_code(made[i].set);
      program.added_compile_time = made[i].set.added_compile_time;
      program.patched = plans[i] != programs_->base().plan;
      program.stretches = real_.loops().locate(*snapshot);
    });
    return made;
  });
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (all[i].set.outcome == PatchOutcome::kMade)
      failed_links_in_a_row_ = all[i].program ? 0 : failed_links_in_a_row_ + 1;
    all[i].time = (job_.elapsed() - started) / plans.size();
    prepared_[plans[i]] = std::move(all[i]);
  }
  if (failed_links_in_a_row_ >= kMostFailedLinks) give_up("its links could not be done again");
}

void PatchingBuilder::prepare(const std::vector<Plan>& plans) {
  recheck_failures();
  prepared_.clear();
  if (programs_) link(plans);
  std::vector<Plan> rest = plans;
  std::erase_if(rest, [this](const Plan& plan) {
    const auto found = prepared_.find(plan);
    return found != prepared_.end() &&
           (found->second.program || found->second.set.outcome == PatchOutcome::kStalled);
  });
  real_.prepare(rest);
}

BuildPtr PatchingBuilder::build(const Plan& plan, BuildKind kind) {
  if (!programs_ || kind > BuildKind::kWatched) return real_.build(plan, kind);
  // A patch only comes close to what such a setting does, so none is adopted on its word.
  if (kind == BuildKind::kWatched && wide_part(plan) != wide_part(programs_->base().plan)) {
    real_.compile_and_pause(plan, time_limit());
    BuildPtr real = real_.build(plan, kind);
    if (const Codes patched = preview({plan}).front(); real && !patched.back().empty())
      count_agreement(patched, *real);
    return real;
  }
  if (!prepared_.contains(plan)) link({plan});
  if (!programs_) return real_.build(plan, kind);

  const Prepared made = std::move(prepared_.extract(plan).mapped());
  if (made.set.outcome == PatchOutcome::kStalled) {
    job_.store.add_trial(job_.id, plan, "too-slow-to-build", time_limit());
    return nullptr;
  }
  if (!made.program) return real_.build(plan, kind);
  times_.push_back(made.time.count());
  ++work_.patched_builds;
  std::vector<Frames::Patched> frames;
  for (const Patch* patch : made.set.patches) {
    if (!patch->object.empty()) frames.emplace_back(&patch->source->unit->report(), patch->object);
  }
  return real_.admit(made.program, programs_->logs(made.set, kind == BuildKind::kWatched), frames,
                     made.time);
}

void PatchingBuilder::recheck_failures() {
  for (const Plan& plan : real_.take_doubtful_plans()) {
    const BuildPtr build = gave_up_ ? nullptr : real_.build(plan, BuildKind::kTrial);
    if (build && runner_.run(*build) && runner_.passes_checks(*build))
      give_up("a patched program failed a run that your build's program passed");
  }
}

BuildPtr PatchingBuilder::real_build_of(const BuildPtr& build) {
  recheck_failures();
  if (!as_program(*build).patched) return build;
  BuildPtr real = real_.build(build->plan, BuildKind::kWatched);
  if (real) count_agreement(build->codes, *real);
  return real;
}

void PatchingBuilder::count_agreement(const Codes& patched, const Build& real) {
  for (std::size_t i = 0; i < survey_.profile.regions().size(); ++i) {
    const std::string& untuned = real_.baseline()->codes[i];
    if (patched[i] == untuned && real.codes[i] == untuned) continue;
    ++work_.functions_compared;
    if (patched[i] != real.codes[i]) ++work_.functions_differing;
  }
}

bool PatchingBuilder::needs_full_build(const Plan& plan) const {
  return programs_ && refused_.contains(added_to(best_plan_, plan));
}

Seconds PatchingBuilder::typical_build() const {
  if (!programs_) return real_.typical_build();
  return (times_.empty() ? real_.typical_build() / 4 : recent(times_)) + real_.added_by_best();
}

}  // namespace truecost
