#include "daemon/calibrate/corpus_runner.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "daemon/store/quoted_output.h"
#include "models/statistics/statistics.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFewestPrograms = 6;
constexpr TimerOptions kTaskTiming{
    .rounds = 10, .warm_up_microseconds = 100, .turn_microseconds = 400};
// A core that has lowered its clock takes this long to raise it again, which the next turn must not
// be charged for.
constexpr int kClockRecoveryMicroseconds = 2000;

bool is_held_out(const fs::path& source) { return source.parent_path().filename() == "held-out"; }

/// The smallest first, with a held-out one after each two others.
std::vector<fs::path> corpus_sources() {
  std::multimap<double, fs::path> by_turn;
  for (const auto& [role, step] : {std::pair("training", 1), {"held-out", 2}}) {
    std::set<std::pair<std::uintmax_t, fs::path>> by_size;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(corpus_folder() / role, missing)) {
      if (entry.path().extension().string().starts_with(".i"))
        by_size.emplace(entry.file_size(), entry.path());
    }
    for (int turn = 0; const auto& [size, source] : by_size) by_turn.emplace(turn += step, source);
  }
  std::vector<fs::path> sources;
  for (const auto& [turn, source] : by_turn) sources.push_back(source);
  if (sources.size() < kFewestPrograms || std::ranges::none_of(sources, is_held_out)) {
    throw Error(
        "{} has too few programs to calibrate on. truecost was built without their libraries; "
        "scripts/setup installs those",
        corpus_folder().string());
  }
  return sources;
}

bool slows_core(const Experiment& experiment) {
  return std::ranges::any_of(experiment.plan, [](const auto& entry) {
    return entry.first.knob->slows_core_at == entry.second;
  });
}

Estimate gain_of(const Timing& own, const Timing& other) {
  std::vector<double> gains;
  gains.reserve(own.times.size());
  for (std::size_t round = 0; round < own.times.size(); ++round)
    gains.push_back(std::log(own.times[round] / other.times.at(round)));
  return estimate(gains);
}

}  // namespace

CorpusRunner::CorpusRunner(JobContext& job, Workbench& bench, std::string march, std::string flags)
    : job_(job), bench_(bench), march_(std::move(march)), flags_(std::move(flags)) {}

void CorpusRunner::begin_phase(const std::string& phase, Seconds deadline) {
  deadline_ = deadline;
  job_.begin_phase(fmt::format("{}, {}", march_, phase));
}

// Each function starts a cache line, so that the same code lies alike in every build.
BuiltFile CorpusRunner::build(const Prepared& program, const PluginPlan& plan) {
  return bench_.build(
      fmt::format("{} {} {} {} -lm", program.source.extension() == ".ii" ? "--driver-mode=g++" : "",
                  program.level, flags_, program.bitcode),
      plan);
}

void CorpusRunner::survey() {
  const std::vector<fs::path> sources = corpus_sources();
  for (std::size_t first = 0; first < sources.size() && (first < kFewestPrograms || has_time());) {
    const Seconds start = job_.elapsed();
    const std::size_t count =
        std::min(std::max(kFewestPrograms, bench_.cores()), sources.size() - first);
    std::vector<Prepared> batch(count);
    std::vector<BuiltFile> builds(count);
    bench_.for_each(count, [&](std::size_t index) {
      Prepared& program = batch[index];
      program.source = sources[first + index];
      // The programs take turns, so that a model learns what holds under either.
      program.level = (first + index + march_.size()) % 2 == 0 ? "-O2" : "-O3";
      program.bitcode = fmt::format("{}-{}.bc", program.source.stem().string(), march_);
      const Completion done = bench_.compile(fmt::format(
          "{} {} {} -falign-functions=64 -gline-tables-only -Xclang -disable-llvm-passes "
          "-emit-llvm -c {} -o {}",
          program.source.extension() == ".ii" ? "-std=c++17 -fdelayed-template-parsing" : "",
          program.level, flags_, shell_word(program.source), program.bitcode));
      builds[index] = done.succeeded() ? build(program, {.watch = {"*"}})
                                       : BuiltFile{.failure = compile_failure(done)};
    });
    for (std::size_t index = 0; index < count; ++index)
      add_program(std::move(batch[index]), builds[index]);
    first += count;
    // The next programs are larger.
    last_step_ = (job_.elapsed() - start) * 1.5;
  }
}

void CorpusRunner::add_program(Prepared program, const BuiltFile& built) {
  const std::string name = program.source.stem();
  if (!built.failure.empty()) {
    job_.warn(fmt::format("the corpus goes without {}, since {}", name, built.failure));
    return;
  }
  CorpusProgram& added =
      programs_.emplace_back(CorpusProgram{.name = name,
                                           .held_out = is_held_out(program.source),
                                           .build_seconds = built.cpu_time.count()});
  program.own_program = built.file;
  isa_ = built.functions.at("main").isa;
  const BinaryImage image(job_.scratch / built.file);
  const SourceLines lines(job_.scratch / built.file);
  static const RE2 task_pattern(R"re(add_task\("(\w+)", (\d+),)re");
  const std::string text = read_file(program.source).value_or("");
  re2::StringPiece rest(text);
  std::string task;
  for (int calls = 0; RE2::FindAndConsume(&rest, task_pattern, &task, &calls);) {
    TaskProfile& profile = program.tasks.emplace_back(
        profile_task(bench_.sample({built.file, task}, 2 * calls), image, lines, built.functions));
    profile.task.name = task;
    program.timed[{added.tasks.size(), profile.task.own.code}] = profile.task.own;
    added.tasks.push_back(profile.task);
  }
  prepared_.push_back(std::move(program));
}

void CorpusRunner::time(const Untimed& untimed, const std::vector<BuiltFile>& builds,
                        bool slows_core, std::vector<ExperimentResult>& results) {
  std::vector<TimingGroup> groups;
  for (const auto& [place, codes] : untimed) {
    const std::string& task = programs_[place.first].tasks[place.second].name;
    groups.push_back({{prepared_[place.first].own_program, task}});
    for (const auto& [code, index] : codes) groups.back().push_back({builds[index].file, task});
  }
  TimerOptions options = kTaskTiming;
  if (slows_core) options.warm_up_microseconds = kClockRecoveryMicroseconds;
  const std::vector<std::vector<Timing>> timings = bench_.time(groups, options);
  for (auto group = timings.begin(); const auto& [place, codes] : untimed) {
    const Timing& own = group->front();
    for (auto other = (group++)->begin() + 1; const auto& [code, index] : codes) {
      if (own.times.empty() || other->checksum != own.checksum) {
        results[index].failure =
            fmt::format("{} crashed or gave other results", programs_[place.first].name);
      } else {
        const Estimate gain = gain_of(own, *other);
        prepared_[place.first].timed[{place.second, code}] = {code, gain.mean, gain.standard_error};
      }
      ++other;
    }
  }
}

std::vector<ExperimentResult> CorpusRunner::run(const std::vector<Experiment>& experiments) {
  const Seconds start = job_.elapsed();
  std::vector<BuiltFile> builds(experiments.size());
  bench_.for_each(experiments.size(), [&](std::size_t index) {
    const Prepared& program = prepared_[experiments[index].program];
    PluginPlan plan{experiments[index].plan};
    for (const TaskProfile& task : program.tasks)
      plan.watch.insert(plan.watch.end(), task.hot_functions.begin(), task.hot_functions.end());
    if (!experiments[index].plan.empty()) builds[index] = build(program, plan);
  });

  std::vector<ExperimentResult> results(experiments.size());
  std::map<bool, Untimed> untimed;
  for (std::size_t index = 0; index < experiments.size(); ++index) {
    const auto& [number, plan] = experiments[index];
    results[index].failure = builds[index].failure;
    if (!builds[index].failure.empty()) continue;
    for (std::size_t task = 0; const TaskProfile& profile : prepared_[number].tasks) {
      const Observation& seen = results[index].observations.emplace_back(
          plan.empty() ? profile.task.own : profile.observe(builds[index].functions));
      if (!prepared_[number].timed.contains({task, seen.code}))
        untimed[slows_core(experiments[index])][{number, task}].emplace(seen.code, index);
      ++task;
    }
  }
  for (const auto& [slow, tasks] : untimed) time(tasks, builds, slow, results);

  for (std::size_t index = 0; ExperimentResult& result : results) {
    if (!builds[index].file.empty()) fs::remove(job_.scratch / builds[index].file);
    const auto& timed = prepared_[experiments[index++].program].timed;
    for (std::size_t task = 0; Observation& seen : result.observations) {
      const auto known = timed.find({task++, seen.code});
      if (known != timed.end()) {
        seen.gain = known->second.gain;
        seen.error = known->second.error;
      } else if (result.failure.empty()) {
        result.failure = "its code failed in another build";
      }
    }
    if (result.failure.empty()) continue;
    job_.warn(fmt::format("{}: a setting is passed over, since {}", march_, result.failure));
    // It becomes part of the stored model.
    result = {.failure = without_quoted_output(result.failure)};
  }
  last_step_ = job_.elapsed() - start;
  return results;
}

Evidence CorpusRunner::evidence_of(const std::string& name) const {
  const Prepared& program =
      prepared_[std::ranges::find(programs_, name, &CorpusProgram::name) - programs_.begin()];
  return {.unit = fmt::format("{}, {}", name, march_),
          .compiler = job_.record.compiler,
          .flags = {program.level},
          .bitcode = read_file(job_.scratch / program.bitcode).value_or("")};
}

}  // namespace truecost
