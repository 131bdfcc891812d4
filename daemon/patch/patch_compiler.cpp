#include "daemon/patch/patch_compiler.h"

#include <algorithm>
#include <iterator>

#include "daemon/binary/binary_image.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// The entries that only one of the two has.
std::vector<Plan::value_type> differences(const Plan& one, const Plan& other) {
  std::vector<Plan::value_type> all;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(all));
  return all;
}

bool is_part_of(const PausedSource& source, const std::string& function, const std::string& part) {
  return part == function || source.functions.at(function).contains(part);
}

/// A hot function follows every override that bears on it. Of the cold ones, only those without
/// which an override would act nowhere.
std::set<std::string> functions_to_follow(const PausedSource& source,
                                          const std::vector<Plan::value_type>& changes) {
  std::set<std::string> functions;
  for (const std::string& hot : source.unit->watched()) {
    if (source.functions.contains(hot)) functions.insert(hot);
  }
  const std::set<std::string> hot = functions;
  for (const auto& [key, value] : changes) {
    const auto holds_it = [&](const std::string& host) {
      return is_part_of(source, host, key.function);
    };
    if (key.layer != Layer::kFunction || std::ranges::any_of(hot, holds_it)) continue;
    for (const auto& [function, inlined] : source.functions) {
      if (holds_it(function)) functions.insert(function);
    }
  }
  return functions;
}

/// With `inlines_anew`, any function may come to be a part of it.
Plan bearing_on(const PausedSource& source, const std::string& function, Plan plan,
                bool inlines_anew) {
  std::erase_if(plan, [&](const auto& entry) {
    const OverrideKey& key = entry.first;
    // The model is long, and the same in every plan.
    if (key.layer == Layer::kModel) return true;
    return key.layer == Layer::kFunction && key.function != function &&
           !(key.knob->acts_early && (inlines_anew || is_part_of(source, function, key.function)));
  });
  return plan;
}

Pause pause_before(const OverrideKey& key) {
  if (key.knob->acts_from_start) return Pause::kStart;
  return key.knob->acts_early ? Pause::kBeforeInlining : Pause::kAfterInlining;
}

/// Of a file's knobs, a patch can only set an option of the code generator that has not been set.
bool can_be_patched(const Plan::value_type& change, const Plan& base) {
  return change.first.layer == Layer::kFunction ||
         (change.first.knob->compiler_option_prefix == "-mllvm" && !base.contains(change.first));
}

}  // namespace

PatchCompiler::PatchCompiler(UserBuild& builder, const PausedCompiles& paused, const Plan& base,
                             std::size_t width)
    : builder_(builder), paused_(paused), width_(width) {
  for (const PausedSource& source : paused.sources()) base_[&source] = part_for(source, base);
}

Plan PatchCompiler::part_for(const PausedSource& source, const Plan& plan) const {
  // A paused compile keeps its counts.
  Plan part = without_counts(builder_.ahead_request(*source.unit, plan, false).overrides);
  std::erase_if(part, [&](const auto& entry) {
    return !entry.first.unit.empty() && entry.first.unit != source.name;
  });
  if (!source.in_link) return part;
  for (const auto& [key, unit] : builder_.units()) {
    for (const auto& entry :
         unit.request(plan, builder_.setting().fp_as_flags_allow, false).overrides) {
      if (entry.first.layer == Layer::kFunction && entry.first.counts.empty()) part.insert(entry);
    }
  }
  return part;
}

std::optional<std::vector<PatchCompiler::Version>> PatchCompiler::versions_for(
    const Plan& plan, std::vector<Task>& tasks) {
  if (counts_choices(plan) != counts_choices(paused_.plan())) return std::nullopt;
  std::vector<Version> versions;
  std::set<std::string> shared_taken;
  for (const PausedSource& source : paused_.sources()) {
    const Plan& base = base_.at(&source);
    const Plan wanted = part_for(source, plan);
    const std::vector<Plan::value_type> changes = differences(base, wanted);
    if (changes.empty()) continue;
    if (!std::ranges::all_of(changes, [&](const auto& each) { return can_be_patched(each, base); }))
      return std::nullopt;

    // Those that are inlined anew share one task, since they share much of what they inline.
    Task early{.source = &source, .from = Pause::kBeforeInlining, .plan = {wanted}};
    Task late{.source = &source, .plan = {wanted}};
    for (const std::string& function : functions_to_follow(source, changes)) {
      const bool inlines_anew = std::ranges::any_of(changes, [&](const auto& change) {
        return change.first.knob->moves_time && is_part_of(source, function, change.first.function);
      });
      Plan own = bearing_on(source, function, wanted, inlines_anew);
      const auto own_changes = differences(bearing_on(source, function, base, inlines_anew), own);
      if (own_changes.empty() ||
          (source.shared.contains(function) && !shared_taken.insert(function).second))
        continue;
      const Version& version = versions.emplace_back(&source, function, std::move(own));
      if (!results_.try_emplace(version).second) continue;
      // After inlining, the paused compile keeps only the hot functions.
      Pause from = source.unit->watched().contains(function) ? Pause::kAfterInlining
                                                             : Pause::kBeforeInlining;
      for (const auto& [key, value] : own_changes) from = std::min(from, pause_before(key));
      Task& task = from == Pause::kAfterInlining ? late : early;
      task.from = std::min(task.from, from);
      task.plan.watch.push_back(function);
      task.versions.push_back(version);
    }
    for (Task* task : {&early, &late}) {
      if (!task->versions.empty()) tasks.push_back(std::move(*task));
    }
  }
  return versions;
}

void PatchCompiler::run(const Task& task, const fs::path& folder, Seconds time_limit,
                        const std::stop_token& stop) {
  const auto started = std::chrono::steady_clock::now();
  const PatchOutcome outcome =
      ask_for_patches(*task.source, task.from, task.plan, folder, time_limit, stop);
  const Seconds each = Seconds(std::chrono::steady_clock::now() - started) / task.versions.size();
  std::vector<FunctionLog> logs;
  if (outcome == PatchOutcome::kMade) logs = std::move(read_logs(folder).at(0).functions);
  for (std::size_t i = 0; i < task.versions.size(); ++i) {
    Result& result = results_.at(task.versions[i]);
    result = {outcome,
              {.source = task.source,
               .function = task.plan.watch[i],
               .log_folder = folder,
               .compile_time = each}};
    std::error_code same_code;
    result.patch.object = fs::read_symlink(folder / std::to_string(i), same_code);
    const auto log = std::ranges::find(logs, task.plan.watch[i], &FunctionLog::name);
    if (log != logs.end()) result.patch.log = without_offers(std::move(*log));
    if (!result.patch.object.empty())
      result.machine_code = BinaryImage(result.patch.object).code_hash();
  }
}

// A setting of the code generator changes a function's log even where it changes no instruction.
void PatchCompiler::merge_with_equal(const Version& version) {
  const auto& [source, function, plan] = version;
  Result& result = results_.at(version);
  if (!result.patch.log || result.patch.object.empty()) return;
  Plan before_codegen = plan;
  std::erase_if(before_codegen, [](const auto& each) { return each.first.knob->is_in_codegen(); });
  const Patch& first =
      *by_machine_code_
           .try_emplace({{source, function, std::move(before_codegen)}, result.machine_code},
                        &result.patch)
           .first->second;
  result.patch.object = first.object;
  result.patch.log = first.log;
}

std::vector<PatchSet> PatchCompiler::compile(const std::vector<Plan>& plans, Seconds time_limit,
                                             const std::stop_token& stop) {
  std::vector<Task> tasks;
  std::vector<std::optional<std::vector<Version>>> versions;
  versions.reserve(plans.size());
  for (const Plan& plan : plans) versions.push_back(versions_for(plan, tasks));
  // The longest first, so that no core waits for the last.
  std::ranges::sort(tasks, {}, &Task::from);
  run_side_by_side(tasks.size(), width_, [&](std::size_t i) {
    run(tasks[i], paused_.folder() / "tasks" / std::to_string(tasks_run_ + i), time_limit, stop);
  });
  tasks_run_ += tasks.size();
  for (const Task& task : tasks) {
    for (const Version& version : task.versions) merge_with_equal(version);
  }

  std::vector<PatchSet> sets(plans.size());
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (!versions[i]) sets[i].outcome = PatchOutcome::kRefused;
    for (const Version& version : versions[i].value_or(std::vector<Version>())) {
      const Result& result = results_.at(version);
      sets[i].outcome = std::max(sets[i].outcome, result.outcome);
      sets[i].patches.push_back(&result.patch);
      const Seconds time = result.patch.compile_time;
      Seconds& quickest =
          quickest_by_function_.try_emplace(result.patch.function, time).first->second;
      quickest = std::min(quickest, time);
      sets[i].added_compile_time += time - quickest;
    }
  }
  // A function is not to blame for another that shared its task.
  for (const Task& task : tasks) {
    if (task.versions.size() == 1 ||
        results_.at(task.versions.front()).outcome == PatchOutcome::kMade)
      continue;
    for (const Version& version : task.versions) results_.erase(version);
  }
  for (PatchSet& set : sets) {
    if (set.outcome != PatchOutcome::kMade) set.patches.clear();
  }
  return sets;
}

}  // namespace truecost
