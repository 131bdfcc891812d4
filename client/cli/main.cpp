// truecost: the command line.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <iostream>
#include <limits>
#include <map>

#include "client/cli/commands.h"
#include "client/cli/job_options.h"
#include "client/cli/quantities.h"
#include "client/config/config_file.h"
#include "daemon/check/printable.h"
#include "models/catalogue.h"
#include "models/error.h"

namespace truecost {
namespace {

constexpr const char* kOverview = R"(Example:
  truecost tune --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a
From then on that build command gives the tuned program. `truecost COMMAND --help` says more.)";

constexpr const char* kTuneExamples = R"(Examples:
  truecost tune --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a
  truecost tune --build 'make CC="truecost-cc clang-22"' --run './lz4 -b1 -i1 data' \
      --maximize '([0-9.]+) MB/s' --budget 10m
  truecost tune --build 'ninja -C build' --run 'build/render scene out.png' \
      --compare out.png --mask 'took [0-9.]+ s'

Commands go to /bin/sh, in this folder and with this environment. Finding nothing is a success.
truecost.toml in this folder can hold any option, as in: run = ["./a small", "./a large"])";

constexpr const char* kCalibrateExamples = R"(Examples:
  truecost calibrate
  truecost calibrate --march native --budget 3m --json

Run it on an idle machine. After an interruption, the same command goes on where it ended.)";

constexpr const char* kSweepExamples = R"(
Examples:
  truecost sweep slp
  truecost sweep loop-vectorize --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a --json)";

constexpr const char* kReportExamples = R"(Examples:
  truecost report
  truecost report --job 12 --format json --output job.json
  truecost report --db copy-of-truecost.db)";

constexpr const char* kExportExamples = R"(Example:
  truecost export truecost.plan
  TRUECOST_PLAN=$PWD/truecost.plan TRUECOST_STRICT=1 make CC='truecost-cc clang-22')";

/// Options arrive as text and are checked by our own parsers, whose messages say what to type.
class OptionGroup {
 public:
  OptionGroup(CLI::App& command, const char* title) : command_(command), title_(title) {}

  template <typename Text>
  OptionGroup& value(const char* name, const char* kind, Text& into, const char* help) {
    return add(name, kind, help, [&into](const CLI::results_t& given) { into = given.front(); });
  }

  OptionGroup& repeated(const char* name, const char* kind, std::vector<std::string>& into,
                        const char* help) {
    add(name, kind, help, [&into](const CLI::results_t& given) { into = given; });
    command_.get_option(name)->take_all();
    return *this;
  }

  OptionGroup& flag(const char* name, bool& into, const char* help) {
    command_.add_flag(name, into, help)->group(title_);
    return *this;
  }

 private:
  OptionGroup& add(const char* name, const char* kind, const char* help,
                   const std::function<void(const CLI::results_t&)>& store) {
    const CLI::callback_t accept = [store](const CLI::results_t& given) {
      store(given);
      return true;
    };
    command_.add_option(name, accept, help)->type_name(kind)->group(title_);
    return *this;
  }

  CLI::App& command_;
  const char* title_;
};

void add_job_options(CLI::App& command, JobOptions& job, const char* budget_help) {
  OptionGroup(command, "Options")
      .value("--build", "CMD", job.build, "Builds the program through truecost-cc")
      .repeated("--run", "CMD", job.runs, "Runs it; repeat for several workloads")
      .repeated("--weight", "N", job.weights, "One for each --run, in order (default: equal)")
      .repeated("--check-run", "CMD", job.check_runs, "A run that is checked and not timed")
      .value("--budget", "TIME", job.budget, budget_help)
      .value("--max-trials", "N", job.max_trials, "Run at most so many candidates")
      .flag("--one-at-a-time", job.one_at_a_time, "Never run several candidates at once")
      .value("--seed", "N", job.seed, "Seeds the order of candidates and runs (default: 0)")
      .value("--fp", "MODE", job.fp, "exact (default), or as-flags-allow to free floating point")
      .value("--config", "FILE", job.config, "Options to start from (default: truecost.toml)")
      .flag("--json", job.json, "Print the result as one JSON object");
  OptionGroup(command, "Output check (a candidate must exit and print as the baseline did)")
      .repeated("--compare", "FILE", job.compare_files, "A file that the run writes, to compare")
      .repeated("--mask", "REGEX", job.masks, "Text to leave out, such as a timing")
      .value("--tolerance", "X", job.tolerance, "The fraction by which numbers may differ")
      .value("--check", "CMD", job.check, "Judges the output, on its standard input, instead");
}

void add_search_options(CLI::App& command, JobOptions& job) {
  OptionGroup(command, "Search")
      .value("--maximize", "REGEX", job.maximize, "Tune by the printed number in the first group")
      .value("--minimize", "REGEX", job.minimize, "The same, where less is better")
      .value("--min-gain", "X", job.min_gain, "The least gain worth having (default: 1%)")
      .value("--max-code-growth", "X", job.max_code_growth, "Limit on added machine code, as 10%")
      .value("--max-compile-growth", "X", job.max_compile_growth, "Limit on added compile time")
      .repeated("--transform", "NAME", job.transforms, "Search only this transform")
      .flag("--tti-only", job.tti_only, "Search only TargetTransformInfo overrides");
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

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "truecost " TRUECOST_VERSION);
    app_.footer(kOverview);
    app_.require_subcommand(0, 1);

    CLI::App& tune = add("tune", "Search for a faster build with the same results", kTuneExamples,
                         [this] { start_job([this] { return tune_spec(job_); }); });
    add_job_options(tune, job_, "Wall time for all of it: 90s, 5m, 1h (default: 5m)");
    add_search_options(tune, job_);

    OptionGroup(add("calibrate", "Measure this CPU, and serve a cost model to every compile",
                    kCalibrateExamples,
                    [this] {
                      action_ = [spec = calibrate_spec(job_), json = job_.json] {
                        return run_job(spec, json);
                      };
                    }),
                "Options")
        .value("--budget", "TIME", job_.budget, "The most wall time for all of it (default: 10m)")
        .repeated("--march", "NAME", job_.marches,
                  "Only this: generic, or a value of -march (default: native, generic, x86-64-v3)")
        .value("--compiler", "CLANG", job_.compiler, "The clang to measure (default: clang-22)")
        .flag("--json", job_.json, "Print the result as one JSON object");

    CLI::App& sweep = add("sweep", "Measure one transform across its thresholds",
                          transform_list() + kSweepExamples,
                          [this] { start_job([this] { return sweep_spec(transform_, job_); }); });
    sweep.add_option("TRANSFORM", transform_, "One of those below")->required();
    add_job_options(sweep, job_, "Wall time (default: 50s on the built-in kernels, else 5m)");
    OptionGroup(sweep, "Options")
        .value("--rounds", "N", job_.rounds, "The most runs of each candidate (default: 12)");

    OptionGroup(add("report", "Show stored results; needs no daemon", kReportExamples,
                    [this] { start_report(); }),
                "Options")
        .value("--format", "FORMAT", format_, "text (default) or json")
        .value("--job", "ID", job_id_, "Only this job (default: the latest in text, all in JSON)")
        .value("--output", "FILE", report_.output, "Write here instead of standard output")
        .value("--db", "FILE", report_.database, "Read this database");

    add_plan_commands();
    add("knobs", "List every decision that can be overridden", "", [this] {
      action_ = [this] { return list_knobs(job_.json); };
    }).add_flag("--json", job_.json, "Print a JSON array");
    add("status", "Show the daemon, what was tuned, and what went stale", "",
        [this] { action_ = show_status; });
    add("jobs", "List all jobs", "", [this] { action_ = list_jobs; });
    CLI::App& cancel =
        add("cancel", "End a job and restore its build tree", "Example:\n  truecost cancel 12",
            [this] { action_ = [id = job_id("JOB")] { return cancel_job(id); }; });
    cancel.add_option("JOB", job_id_, "Its number, from `truecost jobs`")->required();
    add("stop", "Cancel all jobs and end the daemon", "", [this] { action_ = stop_daemon; });
    add("doctor", "Check the compilers, plugin, counters and noise",
        "Examples:\n  truecost doctor\n  truecost doctor /opt/llvm/bin/clang",
        [this] { action_ = [this] { return run_doctor(compilers_); }; })
        .add_option("COMPILER", compilers_, "Check these instead of the usual ones");
  }

  /// What to do. Throws for a command line that makes no sense.
  std::function<int()> parse(int count, const char* const* arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::Success& help_or_version) {
      return [status = app_.exit(help_or_version)] { return status; };
    }
    if (!action_) throw Error("name a command, such as `truecost tune`");
    return action_;
  }

  [[nodiscard]] std::string help_command() const {
    const auto chosen = app_.get_subcommands();
    return chosen.empty() ? "truecost --help" : "truecost " + chosen[0]->get_name() + " --help";
  }

 private:
  CLI::App& add(const char* name, const char* summary, const std::string& footer,
                const std::function<void()>& choose) {
    return *app_.add_subcommand(name, summary)->footer(footer)->callback(choose);
  }

  void add_plan_commands() {
    CLI::App& writer =
        add("export", "Write this project's plans and the cost model to a file to commit",
            kExportExamples, [this] { action_ = [this] { return export_plans(file_, all_); }; });
    writer.add_option("FILE", file_, "The file to write, or - for standard output")->required();
    writer.add_flag("--all", all_, "Also the plans that were made outside this folder");
    add("import", "Check an exported file, and serve its plans",
        "Example:\n  truecost import truecost.plan",
        [this] { action_ = [this] { return import_plans(file_); }; })
        .add_option("FILE", file_, "From `truecost export`")
        ->required();
    add("history", "List every plan and model that has been served", "",
        [this] { action_ = show_history; });
    add("rollback", "Withdraw a plan or model, and serve again what it replaced",
        "Examples:\n  truecost rollback\n  truecost rollback 12",
        [this] { action_ = [id = job_id_ ? job_id("JOB") : 0] { return roll_back(id); }; })
        .add_option("JOB", job_id_, "From `truecost history` (default: the latest)");
  }

  [[nodiscard]] std::int64_t job_id(const char* option) const {
    constexpr std::uint64_t kMost = std::numeric_limits<std::int64_t>::max();
    return static_cast<std::int64_t>(parse_count(option, job_id_.value_or(""), 1, kMost));
  }

  /// Returns the entries that were taken. A sweep passes over those that only `tune` knows.
  std::vector<ConfigEntry> apply_config() {
    const std::filesystem::path file = job_.config.value_or(kConfigName);
    if (!job_.config && !std::filesystem::exists(file)) return {};
    CLI::App& command = *app_.get_subcommands().front();
    std::vector<ConfigEntry> entries = read_config(file);
    if (!allows_model(entries) && file.filename() != kConfigName) {
      throw Error("{}: `model = false` belongs in {}, where truecost-cc looks for it",
                  file.string(), kConfigName);
    }
    std::erase_if(entries, [&](const ConfigEntry& entry) {
      if (entry.option == kModelKey) return true;
      if (app_.get_subcommand("tune")->get_option_no_throw(entry.option) == nullptr ||
          entry.option == "--help" || entry.option == "--config") {
        throw Error("{}: unknown key '{}'; the keys are the options of `truecost tune`",
                    entry.place, entry.option.substr(2));
      }
      return command.get_option_no_throw(entry.option) == nullptr ||
             is_overridden(command, entry.option);
    });
    for (const ConfigEntry& entry : entries) give(*command.get_option(entry.option), entry);
    return entries;
  }

  void start_job(const std::function<v1::JobSpec()>& make_spec) {
    const std::vector<ConfigEntry> entries = apply_config();
    try {
      action_ = [spec = make_spec(), json = job_.json] { return run_job(spec, json); };
    } catch (const Error& mistake) {
      // A message about one value begins with its option.
      const std::string message = mistake.what();
      const auto source = std::ranges::find(entries, message.substr(0, message.find_first_of(" :")),
                                            &ConfigEntry::option);
      if (source == entries.end()) throw;
      throw Error("{}: {}", source->place, message);
    }
  }

  void start_report() {
    if (format_ != "text" && format_ != "json") {
      throw Error("--format takes text or json, not '{}'", format_);
    }
    report_.json = format_ == "json";
    if (job_id_) report_.job = job_id("--job");
    action_ = [this] { return write_report(report_); };
  }

  CLI::App app_{"Tunes LLVM's decisions for your program by measuring them.", "truecost"};
  std::function<int()> action_;
  JobOptions job_;
  std::string transform_;
  std::string file_;
  bool all_ = false;
  ReportOptions report_;
  std::string format_ = "text";
  std::optional<std::string> job_id_;
  std::vector<std::string> compilers_;
};

int fail(const std::string& message, int status) {
  std::cerr << "truecost: " << printable(message) << '\n';
  return status;
}

}  // namespace
}  // namespace truecost

int main(int count, char** arguments) {
  using truecost::fail;
  truecost::CommandLine command_line;
  std::function<int()> action;
  try {
    action = command_line.parse(count, arguments);
  } catch (const std::exception& mistake) {
    return fail(fmt::format("{}\nSee `{}`.", mistake.what(), command_line.help_command()),
                truecost::kExitUsage);
  }
  try {
    const int status = action();
    if (!std::cout.flush()) throw truecost::Error("cannot write to standard output");
    return status;
  } catch (const std::exception& failure) {
    return fail(failure.what(), truecost::kExitFailure);
  }
}
