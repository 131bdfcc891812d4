#include "client/cli/job_options.h"

#include <limits>

#include "client/cli/report/quantities.h"
#include "client/wrapper/command/llvm_text.h"
#include "models/plan/catalogue.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"

namespace truecost {
namespace {

/// An empty value usually comes from a shell variable that was not set.
std::string filled(std::string_view option, const std::string& value) {
  if (value.find_first_not_of(" \t\r\n") == std::string::npos) throw Error("{} is empty", option);
  return value;
}

/// A job's commands are UTF-8, and a file's name need not be.
std::string shell_command(std::string_view option, const std::string& value) {
  if (wrapper::to_valid_utf8(filled(option, value)) == value) return value;
  std::string format;
  for (const unsigned char byte : value) {
    const bool is_plain = byte < 0x80 && byte != '\\' && byte != '%';
    format += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return fmt::format(R"sh(eval "$(printf {})")sh", shell_word(format));
}

std::string known_transform(std::string_view option, const std::string& name) {
  if (find_transform(name) != nullptr) return name;
  std::string names;
  for (const Transform& transform : transforms()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", transform.name);
  }
  throw Error("{}: there is no transform '{}'; choose from {}", option, name, names);
}

void add_runs(const JobOptions& options, Workload& workload) {
  if (!options.weights.empty() && options.weights.size() != options.runs.size()) {
    throw Error("give one --weight for each --run, or none; there are {} and {}",
                format_count(options.weights.size(), "weight"),
                format_count(options.runs.size(), "run"));
  }
  for (std::size_t index = 0; index < options.runs.size(); ++index) {
    workload.runs.push_back(
        {shell_command("--run", options.runs[index]),
         options.weights.empty() ? 1 : parse_weight("--weight", options.weights[index])});
  }
  for (const std::string& command : options.check_runs) {
    workload.runs.push_back({shell_command("--check-run", command)});
  }
}

OutputRules output_rules(const JobOptions& options) {
  OutputRules rules{.masks = options.masks};
  for (const std::string& file : options.compare_files) {
    rules.compare_files.push_back(filled("--compare", file));
  }
  rules.tolerance = parse_fraction("--tolerance", options.tolerance);
  if (options.check) rules.check_command = shell_command("--check", *options.check);
  return rules;
}

JobSpec checked_for_utf8(const JobSpec& spec) {
  try {
    return from_bytes<JobSpec>(to_bytes(spec));
  } catch (const Error&) {
    throw Error(
        "--compare, --mask and other names and expressions must be UTF-8; for a file, make a link "
        "with such a name");
  }
}

Workload workload(const JobOptions& options) {
  if (!options.build || options.runs.empty()) {
    throw Error("{} is missing; for example: --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a",
                options.build ? "--run" : "--build");
  }
  if (options.maximize && options.minimize) throw Error("give --maximize or --minimize, not both");
  Workload made{.build = shell_command("--build", *options.build)};
  add_runs(options, made);
  if (options.maximize) made.maximize = filled("--maximize", *options.maximize);
  if (options.minimize) made.minimize = filled("--minimize", *options.minimize);
  made.output = output_rules(options);
  if (options.start.has_value() != options.ready.has_value())
    throw Error("--start and --ready go together; for example: --ready 'curl -sf localhost:8080'");
  if (options.start && options.ready)
    made.server = {shell_command("--start", *options.start),
                   shell_command("--ready", *options.ready)};
  return made;
}

JobSpec common_spec(const JobOptions& options, const char* default_budget) {
  if (options.fp != "exact" && options.fp != "as-flags-allow") {
    throw Error("--fp takes exact or as-flags-allow, not '{}'", options.fp);
  }
  JobSpec spec{
      .budget_seconds = parse_duration("--budget", options.budget.value_or(default_budget)),
      .seed = parse_count("--seed", options.seed, 0, std::numeric_limits<std::uint64_t>::max()),
      .fp_as_flags_allow = options.fp != "exact",
      .one_at_a_time = options.one_at_a_time};
  if (options.slurm || options.partition || options.constraint || options.nodes) {
    SlurmSpec& slurm = spec.slurm.emplace();
    if (options.partition) slurm.partition = filled("--partition", *options.partition);
    if (options.constraint) slurm.constraint = filled("--constraint", *options.constraint);
    if (options.nodes) slurm.nodes = parse_count("--nodes", *options.nodes, 1, kMostNodes);
  }
  return spec;
}

/// 0 where none is given.
std::uint32_t limit(std::string_view option, const std::optional<std::string>& text,
                    std::uint32_t least) {
  return text ? parse_count(option, *text, least, std::numeric_limits<std::uint32_t>::max()) : 0;
}

}  // namespace

JobSpec tune_spec(const JobOptions& options) {
  JobSpec spec = common_spec(options, "5m");
  TuneSpec& tune = spec.tune.emplace();
  tune.max_trials = limit("--max-trials", options.max_trials, 1);
  tune.min_gain = parse_fraction("--min-gain", options.min_gain);
  if (options.max_code_growth) {
    tune.max_code_growth = parse_growth("--max-code-growth", *options.max_code_growth);
  }
  if (options.max_compile_growth) {
    tune.max_compile_growth = parse_growth("--max-compile-growth", *options.max_compile_growth);
  }
  for (const std::string& name : options.transforms) {
    tune.transforms.push_back(known_transform("--transform", name));
  }
  tune.tti_only = options.tti_only;
  tune.no_profile = options.no_profile;
  spec.workload = workload(options);
  return checked_for_utf8(spec);
}

JobSpec sweep_spec(const std::string& transform, const JobOptions& options) {
  const bool built_in = !options.build && options.runs.empty() && options.check_runs.empty();
  JobSpec spec = common_spec(options, built_in ? "50s" : "5m");
  spec.sweep = {.transform = known_transform("sweep", transform),
                .max_trials = limit("--max-trials", options.max_trials, 1),
                .rounds = limit("--rounds", options.rounds, 2)};
  if (!built_in) {
    spec.workload = workload(options);
  } else if (options.check || !options.compare_files.empty() || !options.weights.empty()) {
    throw Error("--check, --compare and --weight are for a program's own --build and --run");
  } else {
    spec.workload.output = output_rules(options);
  }
  return checked_for_utf8(spec);
}

JobSpec check_spec(const JobOptions& options) {
  JobSpec spec = common_spec(options, "5m");
  spec.workload = workload(options);
  return checked_for_utf8(spec);
}

std::string build_command(const JobOptions& options) {
  if (!options.build)
    throw Error(R"(--build is missing; truecost.toml can hold it, as in: build = "make")");
  return shell_command("--build", *options.build);
}

JobSpec calibrate_spec(const JobOptions& options) {
  JobSpec spec = common_spec(options, "10m");
  CalibrateSpec& calibrate = spec.calibrate.emplace();
  for (const std::string& march : options.marches)
    calibrate.marches.push_back(filled("--march", march));
  if (options.compiler) calibrate.compiler = filled("--compiler", *options.compiler);
  return checked_for_utf8(spec);
}

}  // namespace truecost
