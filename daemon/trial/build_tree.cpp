#include "daemon/trial/build_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "daemon/nodes/local_node.h"
#include "daemon/trial/hot_code.h"
#include "daemon/trial/rust_survey.h"
#include "models/plan/patch_protocol.h"
#include "support/error.h"
#include "support/target.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

// Under this, starting the process is most of what is measured.
constexpr Seconds kShortestRun{0.010};
// Between this machine and a file server.
constexpr std::chrono::seconds kClockSkew{5};
constexpr const char* kUnstripped = "unstripped";

bool is_object(const fs::path& file) { return file.extension() == ".o"; }

void require_measurable(const WorkloadRun& run, const WorkloadRunner& runner) {
  for (std::size_t command = 0; command < run.size(); ++command) {
    const Seconds wall = run[command].measurement.completion.wall;
    if (wall >= kShortestRun) continue;
    throw Error("the run `{}` took {:.1f} ms, too short to time; give it at least {} ms of work",
                runner.timed_command(command), wall.count() * 1000, kShortestRun.count() * 1000);
  }
}

}  // namespace

Seconds Survey::run_time() const {
  Seconds wall{};
  for (const CommandRun& command : runs.front()) wall += command.measurement.completion.wall;
  return wall;
}

std::optional<std::string> Survey::excess(const JobSpec& spec, const Snapshot& build,
                                          const Frames& frames) const {
  const double growth =
      static_cast<double>(build.code_size()) / static_cast<double>(bare->code_size());
  if (spec.tune && growth > 1 + spec.tune->max_code_growth.value_or(growth))
    return fmt::format("{:.3f} times the code", growth);
  const auto overgrown = frames.overgrown(bare_frames);
  return overgrown.empty() ? std::nullopt : std::optional(overgrown.begin()->second);
}

BuildTree::BuildTree(JobContext& job)
    : job_(job),
      builder_({.command = job.spec.workload.build,
                .surroundings = job.spec.caller,
                .scratch = job.scratch,
                .fp_as_flags_allow = job.spec.fp_as_flags_allow,
                .plan_file = job.spec.check ? job.spec.check->plan_file : fs::path(),
                .model =
                    [&job](const CompileKey& compile) {
                      // A sweep starts from LLVM's own decisions.
                      return job.spec.tune.has_value()
                                 ? job.store.served().model(job.target(), compile)
                                 : Plan();
                    }},
               job.exchange, job.watched),
      guard_(job.locations.state),
      // By the clock that dates files, which lags the system's.
      started_(fs::last_write_time(job.scratch)) {}

Completion BuildTree::build(BuildRequest request) {
  if (!request.stale.empty()) request.stale.insert(originals_.begin(), originals_.end());
  // The baseline is no trial, but neither is it what an ordinary build would give.
  Paths outputs = request.stale;
  std::erase_if(outputs, std::not_fn(is_object));
  outputs.insert(images_.begin(), images_.end());
  for (const auto& [key, unit] : builder_.units()) {
    if (unit.hot()) outputs.merge(dated_outputs(unit));
  }
  guard_.watch(outputs);
  Completion done = timed([&] { return builder_.build(request, job_.stop); });
  guard_.watch(builder_.written_by_trials());
  longest_build_ = std::max(longest_build_, done.wall);
  if (done.succeeded()) put_back_symbols();
  return done;
}

void BuildTree::end_timed(Seconds started) {
  if (job_.stop.stop_requested()) throw Cancelled();
  job_.watched.require_unchanged();
  build_time_ += job_.elapsed() - started;
}

Seconds BuildTree::build_baseline(bool watched, const Paths& stale, const Plan& plan) {
  const Completion done = build({.plan = plan,
                                 .watched = watched,
                                 .stale = stale,
                                 .time_limit = std::max(job_.time_left(), Seconds(1))});
  const std::string& command = builder_.setting().command;
  if (done.ending == Ending::kTimedOut) {
    throw Error("the budget ended during the build `{}`; raise --budget", command);
  }
  if (!done.succeeded()) {
    throw Error("the build `{}` {}{}", command, done.describe_ending(), output_tail(done));
  }
  return done.wall;
}

std::shared_ptr<const Snapshot> BuildTree::take_snapshot(const Paths& images) {
  auto snapshot =
      std::make_shared<Snapshot>(images, job_.scratch / fmt::format("build-{}", ++snapshots_));
  // Before that, stamps are those of a plan that is served.
  if (bare_) note_trial(*snapshot);
  return snapshot;
}

void BuildTree::note_trial(const Snapshot& snapshot) {
  for (const auto& [file, image] : snapshot.images()) trial_code_.add_image(image);
}

bool BuildTree::was_built(const fs::path& file) const {
  const fs::file_time_type date = fs::last_write_time(file);
  return job_.watched.was_built(file) ||
         (date >= started_ && date <= fs::file_time_type::clock::now() + kClockSkew);
}

bool BuildTree::undo_stripping(const Survey& survey) {
  if (survey.profile.unknown_share() < kLeastShare) return false;
  for (const auto& [file, image] : survey.snapshot->images()) {
    if (image.stripped() && was_built(file)) stripped_.insert(file);
  }
  if (stripped_.empty()) return false;
  fs::create_directories(job_.scratch / kUnstripped);
  builder_.keep_links_in(job_.scratch / kUnstripped);
  return true;
}

void BuildTree::put_back_symbols() const {
  if (stripped_.empty()) return;
  job_.watched.forget(stripped_);
  Paths linked(fs::directory_iterator(job_.scratch / kUnstripped), {});
  linked.insert(originals_.begin(), originals_.end());
  const auto image_of = [](const fs::path& file) -> std::optional<BinaryImage> {
    try {
      return BinaryImage(file);
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  std::map<std::uint64_t, fs::path> by_code;
  for (const fs::path& file : linked) {
    if (const auto image = image_of(file); image && !image->stripped())
      by_code[image->code_hash()] = file;
  }
  for (const fs::path& file : stripped_) {
    if (const auto image = image_of(file);
        image && image->stripped() && by_code.contains(image->code_hash()))
      LocalNode::install_copies({{file, by_code.at(image->code_hash())}});
  }
}

Paths BuildTree::built_images(const WorkloadRun& run) const {
  Paths images;
  for (const CommandRun& command : run) {
    for (const MappedFile& file : command.measurement.files) {
      if (fs::is_regular_file(file.path) &&
          (builder_.folders().hold(file.path) || was_built(file.path))) {
        images.insert(file.path);
      }
    }
  }
  return images;
}

Survey BuildTree::look(const WorkloadRun& run, const WorkloadRunner& runner) {
  const Paths images = built_images(run);
  std::shared_ptr<const Snapshot> snapshot = take_snapshot(images);
  Profile profile(*snapshot, {run}, runner.weights(), builder_.units());
  return {.snapshot = std::move(snapshot),
          .profile = std::move(profile),
          .runs = {run},
          .images = images};
}

Paths BuildTree::hidden_work(const Survey& survey) {
  Paths stale;
  bool objects_matter = survey.profile.unknown_share() >= kLeastShare;
  for (const auto& [file, image] : survey.snapshot->images()) {
    if (!was_built(file) || !stamps_in(image).empty()) stale.insert(file);
  }
  Paths executed;
  for (const CommandRun& command : survey.runs.front()) {
    for (const MappedFile& file : command.measurement.files) executed.insert(file.path);
  }
  originals_ = builder_.folders().namesakes_of(executed);
  for (const fs::path& original : originals_) {
    if (!was_built(original)) stale.insert(original);
  }
  Paths seen;
  for (const auto& [key, unit] : builder_.units()) {
    seen.merge(dated_outputs(unit));
    // An object that we did not see may hold the copy of a template that the linker takes.
    objects_matter |= std::ranges::any_of(unit.outputs(), is_object);
  }
  if (objects_matter || !stale.empty()) {
    for (const fs::path& object : builder_.folders().objects()) {
      if (!seen.contains(object) && !was_built(object)) stale.insert(object);
    }
  }
  return stale;
}

void make_hot(const Profile& profile) {
  for (const Region& region : profile.regions()) {
    for (CompileUnit* copy : region.copies) copy->watch(region.symbol);
  }
}

Survey BuildTree::survey(WorkloadRunner& runner) {
  // An object that is up to date may hold code for this machine, from -march=native.
  Seconds build_time = build_baseline(
      /*watched=*/false, job_.target() == host_target() ? Paths() : builder_.folders().objects());
  Survey found = look(runner.learn(), runner);
  if (const Paths stale = hidden_work(found); !stale.empty()) {
    build_time += build_baseline(/*watched=*/false, stale);
    found = look(runner.learn(), runner);
  }
  std::erase_if(originals_,
                [this](const fs::path& file) { return !fs::exists(file) || !was_built(file); });
  if (undo_stripping(found)) {
    build_baseline(/*watched=*/false, stripped_);
    found = look(runner.learn(), runner);
  }
  found.build_time = build_time;
  // A file that no build wrote is not ours to swap, such as an interpreter in the project's folder.
  std::erase_if(found.images, [this](const fs::path& file) { return !was_built(file); });
  images_ = found.images;
  Plan joined = join_crates(builder_, found);
  if (joined.empty() && (found.images.empty() || found.profile.our_share() == 0))
    explain_no_code(job_, builder_, found);
  require_measurable(found.runs.front(), runner);
  if (joined.empty()) require_hot_code(job_, builder_, found);
  for (const fs::path& file : found.images) {
    if (stamps_in(found.snapshot->images().at(file)).empty()) continue;
    throw Error(
        "{} holds tuned code that the build did not compile again; clean the build and tune again",
        file.string());
  }
  const auto holds_hot_file = [&](const fs::path& file) {
    const std::vector<Symbol>& functions = found.snapshot->images().at(file).functions();
    return std::ranges::any_of(found.profile.regions(), [&](const Region& region) {
      return region.image == file ||
             std::ranges::count(functions, region.symbol, &Symbol::name) > 0;
    });
  };
  if (joined.empty()) std::erase_if(found.images, std::not_fn(holds_hot_file));
  bare_ = found.bare = found.snapshot = take_snapshot(found.images);
  found.bare_frames = builder_.frames();
  make_hot(found.profile);
  runner.learn_checks();
  job_.watched.forget(images_);
  if (!joined.empty()) survey_joined(job_, *this, runner, found, std::move(joined));
  if (!builder_.traces_files()) {
    job_.warn(
        fmt::format("an edit of a source may go unnoticed, since the build {}", kWhyUntraced));
  }
  return found;
}

bool BuildTree::restore() {
  restored_ = true;
  Paths stale = images_;
  const std::set<std::string> projects = projects_served();
  for (const auto& [key, unit] : builder_.units()) {
    const bool lacks_model = !job_.spec.tune.has_value() &&
                             !job_.store.served().model(job_.target(), unit.compile()).empty();
    // A hot file's object may be a trial's, which has neither debug information nor side files.
    if (unit.hot() || !unit.is_bare() || lacks_model || job_.spec.check ||
        !job_.store.served()
             .plan({.compile = unit.compile(), .target = job_.target(), .projects = projects})
             .plan.overrides.empty()) {
      stale.merge(dated_outputs(unit));
    }
  }
  if (stale.empty() || builder_.units().empty()) return true;

  if (bare_) {
    trial_code_.add_stamps(builder_.all_stamps());
    trial_code_.add_stamps({kPatchableStamp});
    // A build that was cut short has no snapshot.
    for (const fs::path& file : images_) trial_code_.add_program(file);
    for (const auto& [file, copy] : bare_->copies()) trial_code_.allow(copy);
  }
  std::map<fs::path, FileStatus> outputs;
  for (const fs::path& file : stale) outputs[file] = FileStatus::of(file);
  stale.insert(originals_.begin(), originals_.end());
  stale.insert(builder_.written_by_trials().begin(), builder_.written_by_trials().end());
  const Completion done = builder_.build_ordinarily(stale, Seconds(60) + (4 * longest_build_));
  build_time_ += done.wall;

  if (done.succeeded()) {
    for (const auto& [file, before] : outputs) {
      if (FileStatus::of(file).modified != before.modified) trial_code_.allow(file);
    }
  } else {
    put_back_bare_build();
    job_.warn(fmt::format("the last build {}, so the tree holds the untuned program{}",
                          done.describe_ending(), output_tail(done)));
  }
  stale.insert(job_.watched.written_by_runs().begin(), job_.watched.written_by_runs().end());
  put_away_trials(stale);
  return done.succeeded();
}

std::set<std::string> BuildTree::projects_served() {
  std::set<CompileUnit::Folders> places;
  for (const auto& [key, unit] : builder_.units()) {
    if (!unit.report().source_paths.empty()) places.insert(unit.folders());
  }
  // The empty id has no plans, and keeps those of other projects out.
  std::set<std::string> ids = {""};
  const std::vector<Project> all = job_.store.served().projects();
  for (const auto& [folder, source_folder] : places) {
    const Checkout checkout(folder, source_folder, job_.locations);
    const std::string id = job_.store.served().project_with(checkout.marks());
    ids.insert(id);
    for (const Project& project : all) {
      if (id.empty() && (project.is_known_by_names() || checkout.copy_of(project)))
        ids.insert(project.id);
    }
  }
  return ids;
}

void BuildTree::put_back_bare_build() {
  for (const auto& [key, unit] : builder_.units()) {
    if (!unit.is_bare())
      std::ranges::for_each(unit.outputs(), [](auto& file) { fs::remove(file); });
  }
  if (!bare_) return;
  // First, since the copy may fail on a full disk.
  for (const auto& [file, image] : bare_->images()) fs::remove(file);
  LocalNode::install_copies(bare_->copies());
}

void BuildTree::put_away_trials(const Paths& files) {
  Isolation::StandIns untuned;
  for (const fs::path& file : files) {
    if (!trial_code_.is_in(file)) continue;
    fs::remove(file);
    for (const auto& [image, copy] : bare_->copies()) {
      if (image.filename() == file.filename()) untuned[file] = copy;
    }
    job_.warn(fmt::format("{} held a trial's code, and {}", file.string(),
                          untuned.contains(file) ? "is now the untuned program" : "was removed"));
  }
  LocalNode::install_copies(untuned);
}

}  // namespace truecost
