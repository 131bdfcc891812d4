// The subcommands that start a job, whose options may also come from a file.

#include <fmt/format.h>

#include <map>

#include "client/cli/arguments/command_line.h"
#include "client/cli/commands.h"
#include "client/cli/job_options.h"
#include "client/config/config_file.h"
#include "models/plan/catalogue.h"
#include "support/error.h"
#include "support/project.h"

namespace truecost {
namespace {

constexpr const char* kTuneExamples = R"(Examples:
  truecost tune --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a
  truecost tune --build 'make CC="truecost-cc clang-22"' --run './lz4 -b1 -i1 data' \
      --maximize '([0-9.]+) MB/s' --budget 10m
  truecost tune --build 'ninja -C build' --run 'build/render scene out.png' \
      --compare out.png --mask 'took [0-9.]+ s'
  truecost tune --build make --start './server 8080' --ready 'curl -sf localhost:8080' --run ./load

Commands go to /bin/sh, in this folder and with this environment. Finding nothing is a success.
truecost.toml in this folder can hold any option, as in: run = ["./a small", "./a large"]
With plan = "truecost.plan" there, the result goes into that file, for you to commit.)";

constexpr const char* kCheckExamples = R"(Examples:
  truecost check
  truecost check --measure --budget 2m

The plan is the file that `plan` names in truecost.toml, which can also hold these options.
Only --measure runs the program, and only it needs a quiet machine.)";

constexpr const char* kCalibrateExamples = R"(Examples:
  truecost calibrate
  truecost calibrate --march native --budget 3m --json

Run it on an idle machine. What it measures is kept, so each calibration builds on the last.)";

constexpr const char* kSweepExamples = R"(
Examples:
  truecost sweep slp
  truecost sweep loop-vectorize --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a --json)";

constexpr const char* kResumeExamples = R"(Examples:
  truecost resume 12
  truecost resume 12 --budget 20m --detach

It runs in the job's own folder, with this environment.)";

constexpr const char* kJsonHelp = "Print the result as one JSON object";
constexpr const char* kDetachHelp = "Print the job's number and leave; see `truecost watch`";

void add_slurm_options(CLI::App& command, JobOptions& job) {
  OptionSection(command, "Slurm (any of these has the runs made on exclusive nodes)")
      .flag("--slurm", job.slurm, "Measure on a node of the default partition")
      .value("--partition", "NAME", job.partition, "As for srun")
      .value("--constraint", "FEATURES", job.constraint, "As for srun")
      .value("--nodes", "N", job.nodes, "Measure on up to so many at once (default: 1)");
}

void add_workload_options(CLI::App& command, JobOptions& job, const char* budget_help) {
  OptionSection(command, "Options")
      .value("--build", "CMD", job.build, "Builds the program through truecost-cc")
      .repeated("--run", "CMD", job.runs, "Runs it; repeat for several workloads")
      .repeated("--weight", "N", job.weights, "One for each --run, in order (default: equal)")
      .repeated("--check-run", "CMD", job.check_runs, "A run that is checked and not timed")
      .value("--budget", "TIME", job.budget, budget_help)
      .value("--config", "FILE", job.config, "Options to start from (default: truecost.toml)");
  OptionSection(command, "Servers (each run is then a load, and the server is what is measured)")
      .value("--start", "CMD", job.start, "Starts the server; truecost stops it after each run")
      .value("--ready", "CMD", job.ready, "Repeated until it succeeds; the run then begins");
  add_slurm_options(command, job);
  OptionSection(command, "Output check (a candidate must exit and print as the baseline did)")
      .repeated("--compare", "FILE", job.compare_files, "A file that the run writes, to compare")
      .repeated("--mask", "REGEX", job.masks, "Text to leave out, such as a timing")
      .value("--tolerance", "X", job.tolerance, "The fraction by which numbers may differ")
      .value("--check", "CMD", job.check, "Judges the output, on its standard input, instead");
}

void add_job_options(CLI::App& command, JobOptions& job, const char* budget_help) {
  add_workload_options(command, job, budget_help);
  OptionSection(command, "Options")
      .value("--max-trials", "N", job.max_trials, "Run at most so many candidates")
      .flag("--one-at-a-time", job.one_at_a_time, "Never run several candidates at once")
      .value("--seed", "N", job.seed, "Seeds the order of candidates and runs (default: 0)")
      .value("--fp", "MODE", job.fp, "exact (default), or as-flags-allow to free floating point")
      .flag("--detach", job.detach, kDetachHelp)
      .flag("--json", job.json, kJsonHelp);
}

void add_score_options(CLI::App& command, JobOptions& job) {
  OptionSection(command, "Options")
      .value("--maximize", "REGEX", job.maximize, "Judge by the printed number in the first group")
      .value("--minimize", "REGEX", job.minimize, "The same, where less is better");
}

void add_search_options(CLI::App& command, JobOptions& job) {
  add_score_options(command, job);
  OptionSection(command, "Search")
      .value("--min-gain", "X", job.min_gain, "The least gain worth having (default: 1%)")
      .value("--max-code-growth", "X", job.max_code_growth, "Limit on added machine code, as 10%")
      .value("--max-compile-growth", "X", job.max_compile_growth, "Limit on added compile time")
      .repeated("--transform", "NAME", job.transforms, "Search only this transform")
      .flag("--tti-only", job.tti_only, "Search only TargetTransformInfo overrides")
      .flag("--no-profile", job.no_profile, "Do not count how often calls and branches run");
}

std::string transform_list() {
  std::string list = "Transforms:\n";
  for (const Transform& transform : transforms()) {
    list += fmt::format("  {:<20}{}\n", transform.name, transform.description);
  }
  return list;
}

/// The command line beats the file, also where it gives the other option of a pair.
bool is_overridden(const CLI::App& command, const std::string& option) {
  static const std::map<std::string, std::string> rivals = {
      {"--weight", "--run"}, {"--maximize", "--minimize"}, {"--minimize", "--maximize"}};
  return command.count(option) > 0 ||
         (rivals.contains(option) && command.count(rivals.at(option)) > 0);
}

void give(CLI::Option& option, const ConfigEntry& entry) {
  if (entry.values.size() != 1 &&
      option.get_multi_option_policy() != CLI::MultiOptionPolicy::TakeAll) {
    throw Error("{}: {} takes one value, not a list", entry.place, entry.option);
  }
  if (entry.values.empty()) return;
  const bool is_flag = option.get_expected_min() == 0;
  if (is_flag && entry.values[0] != "true" && entry.values[0] != "false") {
    throw Error("{}: {} takes true or false", entry.place, entry.option);
  }
  option.add_result(entry.values)->run_callback();
}

/// Returns the entries that were taken. Other commands pass over those that only `tune` knows.
std::vector<ConfigEntry> apply_config(CLI::App& app, const JobOptions& job) {
  const std::filesystem::path file = job.config.value_or(kConfigName);
  if (!job.config && !std::filesystem::exists(file)) return {};
  CLI::App& command = *app.get_subcommands().front();
  std::vector<ConfigEntry> entries = read_config(file);
  if (!allows_model(entries) && file.filename() != kConfigName) {
    throw Error("{}: `model = false` belongs in {}, where truecost-cc looks for it", file.string(),
                kConfigName);
  }
  std::erase_if(entries, [&](const ConfigEntry& entry) {
    if ((entry.option == kProjectKey || entry.option == kPlanKey) && file.filename() != kConfigName)
      throw Error("{}: `{}` belongs in {}, where truecost-cc looks for it", entry.place,
                  entry.option.substr(2), kConfigName);
    if (entry.option == kPlanKey) return !plan_named_in(file).empty();
    if (entry.option == kProjectKey) return project_name_in(file).has_value();
    if (entry.option == kModelKey) return true;
    if (app.get_subcommand("tune")->get_option_no_throw(entry.option) == nullptr ||
        entry.option == "--help" || entry.option == "--config") {
      throw Error("{}: unknown key '{}'; the keys are the options of `truecost tune`", entry.place,
                  entry.option.substr(2));
    }
    return command.get_option_no_throw(entry.option) == nullptr ||
           is_overridden(command, entry.option);
  });
  for (const ConfigEntry& entry : entries) give(*command.get_option(entry.option), entry);
  return entries;
}

CommandLine::Action start(const JobSpec& spec, const JobOptions& job) {
  return [spec, &job] { return run_job(spec, {job.json, job.detach}); };
}

CommandLine::Action start_with_config(CLI::App& app, const JobOptions& job,
                                      const std::function<CommandLine::Action()>& choose) {
  const std::vector<ConfigEntry> entries = apply_config(app, job);
  try {
    return choose();
  } catch (const Error& mistake) {
    // A message about one value begins with its option.
    const std::string message = mistake.what();
    const auto source = std::ranges::find(entries, message.substr(0, message.find_first_of(" :")),
                                          &ConfigEntry::option);
    if (source == entries.end()) throw;
    throw Error("{}: {}", source->place, message);
  }
}

CommandLine::Action gate(const JobOptions& job) {
  return [build = build_command(job),
          spec = job.measure ? std::optional(check_spec(job)) : std::nullopt,
          prune = job.prune] { return check_plan(build, spec, prune); };
}

}  // namespace

void add_job_commands(CommandLine& line) {
  auto& job = line.keep<JobOptions>();
  auto& transform = line.keep<std::string>();

  CLI::App& tune = line.add(
      "tune", "Search for a faster build with the same results", kTuneExamples,
      [&] { return start_with_config(line.app, job, [&] { return start(tune_spec(job), job); }); });
  add_job_options(tune, job, "Wall time for all of it: 90s, 5m, 1h (default: 5m)");
  add_search_options(tune, job);

  CLI::App& check =
      line.add("check", "Build, and fail unless the whole committed plan applies", kCheckExamples,
               [&] { return start_with_config(line.app, job, [&] { return gate(job); }); });
  OptionSection(check, "Options")
      .flag("--measure", job.measure, "Also fail unless the plan still beats the bare build")
      .flag("--prune", job.prune, "Drop the entries that do not apply, and pass");
  add_workload_options(check, job, "The most wall time for --measure (default: 5m)");
  add_score_options(check, job);

  CLI::App& calibrate =
      line.add("calibrate", "Measure this CPU, and serve a cost model to every compile",
               kCalibrateExamples, [&] { return start(calibrate_spec(job), job); });
  OptionSection(calibrate, "Options")
      .value("--budget", "TIME", job.budget, "The most wall time for all of it (default: 10m)")
      .repeated("--march", "NAME", job.marches,
                "Only this: generic, or a value of -march (default: native, generic, x86-64-v3)")
      .value("--compiler", "CLANG", job.compiler, "The clang to measure (default: clang-22)")
      .flag("--detach", job.detach, kDetachHelp)
      .flag("--json", job.json, kJsonHelp);
  add_slurm_options(calibrate, job);

  CLI::App& sweep = line.add("sweep", "Measure one transform across its thresholds",
                             transform_list() + kSweepExamples, [&] {
                               return start_with_config(line.app, job, [&] {
                                 return start(sweep_spec(transform, job), job);
                               });
                             });
  sweep.add_option("TRANSFORM", transform, "One of those below")->required();
  add_job_options(sweep, job, "Wall time (default: 50s on the built-in kernels, else 5m)");
  OptionSection(sweep, "Options")
      .value("--rounds", "N", job.rounds, "The most runs of each candidate (default: 12)");

  auto& number = line.keep<std::string>();
  CLI::App& resume = line.add(
      "resume", "Go on with a job that was interrupted, cancelled or failed", kResumeExamples, [&] {
        return [&, id = parse_job("JOB", number),
                budget = job.budget ? parse_duration("--budget", *job.budget) : 0] {
          return resume_job(id, budget, {job.json, job.detach});
        };
      });
  resume.add_option("JOB", number, "Its number, from `truecost jobs`")->required();
  OptionSection(resume, "Options")
      .value("--budget", "TIME", job.budget, "In place of the job's own")
      .flag("--detach", job.detach, kDetachHelp)
      .flag("--json", job.json, kJsonHelp);

  CLI::App& watch = line.add(
      "watch", "Follow a job to its result; Ctrl-C leaves it running",
      "Example:\n  truecost watch 12",
      [&] { return [&, id = parse_job("JOB", number)] { return watch_job(id, job.json); }; });
  watch.add_option("JOB", number, "Its number, from `truecost jobs`")->required();
  watch.add_flag("--json", job.json, kJsonHelp);
}

}  // namespace truecost
