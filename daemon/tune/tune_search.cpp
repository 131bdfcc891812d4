#include "daemon/tune/tune_search.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/tune/tune_notes.h"
#include "models/plan/knobs.h"
#include "models/search/sweep_plan.h"
#include "proto/marshal/marshal.h"
#include "support/files.h"

namespace truecost {
namespace {

// The next confirmation may take a little longer than the last.
constexpr double kConfirmationMargin = 1.2;

bool is_allowed(const TuneSpec& spec, const OverrideKey& key) {
  if (spec.tti_only && !key.knob->tti) return false;
  return spec.transforms.empty() || key.knob == knob::kModelEnable ||
         std::ranges::any_of(spec.transforms,
                             [&](const std::string& name) { return steers(key, name); });
}

// A setting that was slower stays so only for the same program, commands and data.
ExperienceKey experience_key(const JobContext& job, const Trials& trials) {
  std::string text =
      fmt::format("{} {} {} {}", job.record.project, job.spec.fp_as_flags_allow,
                  trials.runner.bare()->machine_code, job.watched.digest_of_inputs());
  const std::string commands = to_bytes(Job{.workload = job.record.workload});
  // A value that is hidden may be all that tells two workloads apart.
  text += has_hidden_value(commands) ? std::to_string(job.id) : commands;
  return {.target = job.target(),
          .compiler = job.record.compiler,
          .workload = digest(text),
          .program = trials.workload.metric() == Metric::kScore ? "" : job.record.project};
}

Experience experience_for(const JobContext& job, const ExperienceKey& key) {
  Experience experience = job.store.experience(job.id, key);
  experience.adopt(job.store.beliefs(key.target));
  return experience;
}

/// Another version of LLVM, or an edit, gives a loop another name. Its setting then goes to the
/// function's weightiest site that takes the knob and has none yet.
Plan on_present_sites(const Plan& earlier, const Program::Logs& logs) {
  std::multimap<double, const OverrideKey*, std::greater<>> offered;
  for (const std::vector<FunctionLog>& copies : logs) {
    for (const FunctionLog& log : copies) {
      for (const Offer& offer : log.offers) offered.emplace(offer.weight, &offer.key);
    }
  }
  Plan plan;
  for (const auto& [key, value] : earlier) {
    const auto is_its_site = [&](const auto& offer) {
      return offer.second->function == key.function && offer.second->site == key.site;
    };
    OverrideKey moved = key;
    if (!key.site.empty() && std::ranges::none_of(offered, is_its_site)) {
      for (const auto& [weight, offer] : offered) {
        if (offer->function != key.function || offer->knob != key.knob) continue;
        moved.site = offer->site;
        if (!plan.contains(moved) && !earlier.contains(moved)) break;
        moved.site = key.site;
      }
    }
    plan.emplace(std::move(moved), value);
  }
  return plan;
}

SearchOptions search_options(const JobContext& job, const UserBuild& build, const Trials& trials,
                             const ServedRevision& served, SearchOptions options) {
  const TuneSpec& spec = *job.spec.tune;
  options.seed = job.spec.seed;
  options.allowed = [&spec](const OverrideKey& key) { return is_allowed(spec, key); };
  options.regions_separable = trials.workload.metric() != Metric::kScore;
  options.twin_runs = trials.runner.twin_runs();
  std::set<std::string> units = {""};
  for (const Region& region : trials.regions()) {
    for (const CompileUnit* copy : region.copies) {
      for (const Source& source : copy->compile().sources) units.insert(source.unit);
    }
  }
  for (Plan plan : job.store.earlier_winners(job.target(), units)) {
    std::erase_if(plan, [&](const auto& setting) {
      return !options.allowed(setting.first) || build.bind({setting}).empty();
    });
    // What has just lost is not worth the first trial.
    if (std::ranges::includes(served.measured(), plan)) continue;
    options.suggestions.push_back(on_present_sites(plan, trials.baseline().logs));
  }
  return options;
}

/// Returns runs of the starting point of the kind that the search will make.
std::vector<Costs> begin_screening(Trials& trials, const StartingPoint& start) {
  trials.runner.use_for(RunPurpose::kScreening);
  return trials.workload.is_shortened() ? trials.runner.short_runs_of(*start.build) : start.runs;
}

}  // namespace

TuneSearch::TuneSearch(JobContext& job, BuildTree& tree, Trials& trials,
                       TuneCheckpoints& checkpoints, const ServedRevision& served,
                       const StartingPoint& start, SearchOptions options)
    : job_(job),
      trials_(trials),
      checkpoints_(checkpoints),
      start_(start),
      key_(experience_key(job, trials)),
      experience_(experience_for(job, key_)),
      builder_(job, tree, trials.survey, trials.builder, trials.runner),
      search_({builder_, trials.runner, trials},
              checkpoints.connected(
                  search_options(job, tree.builder(), trials, served, std::move(options)), trials,
                  experience_, key_),
              experience_, start.build, begin_screening(trials, start)) {
  describe_prospects(job, trials, builder_.typical_build(), search_.noise());
}

Winner TuneSearch::winner_of(const BuildPtr& best) {
  search_ended_ = job_.elapsed();
  Winner winner{builder_.real_build_of(best), search_.gains()};
  if (!winner.build) return {.build = start_.build, .gains = start_.gains, .lost_one = true};
  std::ranges::transform(winner.gains, start_.gains, winner.gains.begin(), std::plus());
  winner.errors = search_.errors();
  return winner;
}

Winner TuneSearch::run() {
  job_.begin_phase("search");
  Winner winner = winner_of(search_.run());
  if (winner.build->plan != start_.build->plan) {
    found_one_ = true;
  } else if (!checkpoints_.best().empty()) {
    // The search may have had no time to win it back.
    if (BuildPtr earlier = trials_.builder.build(
            with_settings(start_.build->plan, checkpoints_.best()), BuildKind::kWatched))
      winner.build = std::move(earlier);
  }
  return winner;
}

std::optional<Winner> TuneSearch::resume() {
  const Seconds confirmation = kConfirmationMargin * (job_.elapsed() - search_ended_);
  if (!found_one_ || !search_.can_resume(confirmation)) return std::nullopt;
  job_.begin_phase("search");
  trials_.runner.use_for(RunPurpose::kScreening);
  const BuildPtr better = search_.resume(confirmation);
  return better ? std::optional(winner_of(better)) : std::nullopt;
}

void TuneSearch::describe(TuneResult& result) const {
  result.noise = search_.noise();
  result.patching = builder_.work();
  std::map<std::string_view, unsigned> counts;
  for (const Attempt& attempt : experience_.new_attempts()) {
    if (attempt.outcome != Outcome::kSameCode && attempt.outcome != Outcome::kNotBuilt)
      ++counts[kind_of_change(attempt.knob)];
  }
  for (const auto& [kind, count] : counts) result.tried.push_back({std::string(kind), count});
  std::ranges::sort(result.tried, std::greater(), &TriedChanges::settings);
}

}  // namespace truecost
