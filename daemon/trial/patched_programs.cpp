#include "daemon/trial/patched_programs.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "support/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// A patch is made without the function's callers, so only the base can offer to inline it there.
void add_offers_to_callers(const FunctionLog& base, FunctionLog& patched) {
  std::ranges::copy_if(base.offers, std::back_inserter(patched.offers),
                       [&](const Offer& offer) { return offer.key.site == "call:" + base.name; });
}

}  // namespace

PatchedPrograms::PatchedPrograms(JobContext& job, BuildTree& tree, const Survey& survey,
                                 Program base, std::unique_ptr<PausedCompiles> paused,
                                 std::size_t width, Seconds time_limit)
    : job_(job),
      regions_(survey.profile.regions()),
      base_(std::move(base)),
      paused_(std::move(paused)),
      links_(paused_->folder() / "links", survey.images, tree.builder().job_surroundings()) {
  const auto wait_for_pauses = [&] {
    tree.timed([&] { paused_->wait(time_limit, job.stop); });
    if (const auto& failure = paused_->failure()) throw Error("{}", *failure);
  };
  wait_for_pauses();
  tree.builder().invalidate_hot_units();
  const Completion done = tree.build({.plan = base_.plan,
                                      .watched = true,
                                      .links = links_.folder(),
                                      .stale = survey.images,
                                      .time_limit = time_limit});
  if (!done.succeeded())
    throw Error("with lld for its linker, the build {}", done.describe_ending());
  paused_->find_in(*tree.take_snapshot(survey.images));
  links_.take_in();
  if (paused_->add_links(links_)) {
    wait_for_pauses();
    for (const fs::path& image : survey.images) links_.take_objects(image);
  }
  if (paused_->sources().empty()) throw Error("the build did not link the patchable objects");
  compiler_.emplace(tree.builder(), *paused_, base_.plan, width);
}

std::vector<PatchSet> PatchedPrograms::compile(const std::vector<Plan>& plans, Seconds time_limit) {
  return compiler_.value().compile(plans, time_limit, job_.stop);
}

bool PatchedPrograms::is_patch_of(const Patch& patch, const Region& region) const {
  return patch.function == region.symbol && patch.source->images.contains(region.image) &&
         std::ranges::count(region.copies, patch.source->unit) > 0 &&
         (region.local_unit == patch.source->name ||
          !patch.source->unit->has_source(region.local_unit));
}

Program::Logs PatchedPrograms::logs(const PatchSet& set, bool offers) const {
  Program::Logs all(regions_.size());
  std::map<fs::path, std::vector<UnitLog>> whole;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const auto found = std::ranges::find_if(
        set.patches, [&](const Patch* patch) { return is_patch_of(*patch, regions_[i]); });
    for (const FunctionLog& base : base_.logs[i]) {
      if (found == set.patches.end()) {
        all[i].push_back(offers ? base : without_offers(base));
      } else if (const Patch& patch = **found; patch.log && !offers) {
        all[i].push_back(*patch.log);
      } else if (patch.log) {
        auto& logs = whole[patch.log_folder];
        if (logs.empty()) logs = read_logs(patch.log_folder);
        all[i].push_back(
            *std::ranges::find(logs.at(0).functions, patch.function, &FunctionLog::name));
        add_offers_to_callers(base, all[i].back());
      }
    }
  }
  return all;
}

std::uint64_t PatchedPrograms::machine_code(const PatchSet& set) const {
  std::string codes;
  for (const Patch* patch : set.patches) codes += patch->object.filename();
  if (codes.empty()) return base_.machine_code;
  return std::hash<std::string>()(codes + std::to_string(base_.machine_code));
}

std::shared_ptr<const Snapshot> PatchedPrograms::link(const PatchSet& set,
                                                      Seconds time_limit) const {
  std::map<fs::path, Paths> objects;
  for (const Patch* patch : set.patches) {
    if (patch->object.empty()) continue;
    for (const fs::path& image : patch->source->images) objects[image].insert(patch->object);
  }
  if (objects.empty()) return base_.snapshot;
  const auto make = [&](const fs::path& image, const fs::path& file) {
    if (!objects.contains(image)) {
      fs::create_hard_link(base_.snapshot->copy_of(image), file);
      return;
    }
    const Completion done = links_.replay(image, objects.at(image), file, time_limit, job_.stop);
    if (!done.succeeded()) throw Error("the link {}{}", done.describe_ending(), output_tail(done));
  };
  Paths images;
  for (const auto& [image, contents] : base_.snapshot->images()) images.insert(image);
  try {
    const fs::path folder =
        job_.scratch / fmt::format("{}-{}", paused_->folder().filename().string(), ++links_made_);
    return std::make_shared<Snapshot>(images, folder, make);
  } catch (const Error& failure) {
    spdlog::info("job {}: {}", job_.id, job_.secrets.hide(failure.what()));
    return nullptr;
  }
}

}  // namespace truecost
