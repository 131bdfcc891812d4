#include "client/cli/job_options.h"

#include <google/protobuf/stubs/logging.h>

#include <limits>

#include "client/cli/report/quantities.h"
#include "daemon/nodes/slurm_allocation.h"
#include "models/plan/catalogue.h"
#include "support/error.h"

namespace truecost {
namespace {

/// An empty value usually comes from a shell variable that was not set.
std::string filled(std::string_view option, const std::string& value) {
  if (value.find_first_not_of(" \t\r\n") == std::string::npos) throw Error("{} is empty", option);
  return value;
}

std::string known_transform(std::string_view option, const std::string& name) {
  if (find_transform(name) != nullptr) return name;
  std::string names;
  for (const Transform& transform : transforms()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", transform.name);
  }
  throw Error("{}: there is no transform '{}'; choose from {}", option, name, names);
}

void add_runs(const JobOptions& options, v1::Workload& workload) {
  if (!options.weights.empty() && options.weights.size() != options.runs.size()) {
    throw Error("give one --weight for each --run, or none; there are {} and {}",
                format_count(options.weights.size(), "weight"),
                format_count(options.runs.size(), "run"));
  }
  for (std::size_t index = 0; index < options.runs.size(); ++index) {
    v1::RunCommand& run = *workload.add_runs();
    run.set_command(filled("--run", options.runs[index]));
    run.set_weight(options.weights.empty() ? 1 : parse_weight("--weight", options.weights[index]));
  }
  for (const std::string& command : options.check_runs) {
    workload.add_runs()->set_command(filled("--check-run", command));
  }
}

v1::OutputRules output_rules(const JobOptions& options) {
  v1::OutputRules rules;
  for (const std::string& file : options.compare_files) {
    rules.add_compare_files(filled("--compare", file));
  }
  for (const std::string& mask : options.masks) rules.add_masks(mask);
  rules.set_tolerance(parse_fraction("--tolerance", options.tolerance));
  if (options.check) rules.set_check_command(filled("--check", *options.check));
  return rules;
}

template <typename Message>
void require_utf8(const Message& message) {
  const google::protobuf::LogSilencer quiet;
  if (!Message().ParseFromString(message.SerializeAsString())) {
    throw Error("commands, file names and expressions must be UTF-8; put others in a script");
  }
}

v1::Workload workload(const JobOptions& options) {
  if (!options.build || options.runs.empty()) {
    throw Error("{} is missing; for example: --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a",
                options.build ? "--run" : "--build");
  }
  if (options.maximize && options.minimize) throw Error("give --maximize or --minimize, not both");
  v1::Workload made;
  made.set_build(filled("--build", *options.build));
  add_runs(options, made);
  if (options.maximize) made.set_maximize(filled("--maximize", *options.maximize));
  if (options.minimize) made.set_minimize(filled("--minimize", *options.minimize));
  *made.mutable_output() = output_rules(options);
  require_utf8(made);
  return made;
}

v1::JobSpec common_spec(const JobOptions& options, const char* default_budget) {
  if (options.fp != "exact" && options.fp != "as-flags-allow") {
    throw Error("--fp takes exact or as-flags-allow, not '{}'", options.fp);
  }
  v1::JobSpec spec;
  spec.set_budget_seconds(parse_duration("--budget", options.budget.value_or(default_budget)));
  spec.set_seed(parse_count("--seed", options.seed, 0, std::numeric_limits<std::uint64_t>::max()));
  spec.set_fp_as_flags_allow(options.fp != "exact");
  spec.set_one_at_a_time(options.one_at_a_time);
  if (options.slurm) spec.mutable_slurm();
  if (options.partition)
    spec.mutable_slurm()->set_partition(filled("--partition", *options.partition));
  if (options.constraint)
    spec.mutable_slurm()->set_constraint(filled("--constraint", *options.constraint));
  if (options.nodes)
    spec.mutable_slurm()->set_nodes(parse_count("--nodes", *options.nodes, 1, kMostNodes));
  require_utf8(spec);
  return spec;
}

/// 0 where none is given.
std::uint32_t limit(std::string_view option, const std::optional<std::string>& text,
                    std::uint32_t least) {
  return text ? parse_count(option, *text, least, std::numeric_limits<std::uint32_t>::max()) : 0;
}

}  // namespace

v1::JobSpec tune_spec(const JobOptions& options) {
  v1::JobSpec spec = common_spec(options, "5m");
  v1::TuneSpec& tune = *spec.mutable_tune();
  tune.set_max_trials(limit("--max-trials", options.max_trials, 1));
  tune.set_min_gain(parse_fraction("--min-gain", options.min_gain));
  if (options.max_code_growth) {
    tune.set_max_code_growth(parse_growth("--max-code-growth", *options.max_code_growth));
  }
  if (options.max_compile_growth) {
    tune.set_max_compile_growth(parse_growth("--max-compile-growth", *options.max_compile_growth));
  }
  for (const std::string& name : options.transforms) {
    tune.add_transforms(known_transform("--transform", name));
  }
  tune.set_tti_only(options.tti_only);
  *spec.mutable_workload() = workload(options);
  return spec;
}

v1::JobSpec sweep_spec(const std::string& transform, const JobOptions& options) {
  const bool built_in = !options.build && options.runs.empty() && options.check_runs.empty();
  v1::JobSpec spec = common_spec(options, built_in ? "50s" : "5m");
  spec.mutable_sweep()->set_transform(known_transform("sweep", transform));
  spec.mutable_sweep()->set_max_trials(limit("--max-trials", options.max_trials, 1));
  spec.mutable_sweep()->set_rounds(limit("--rounds", options.rounds, 2));
  if (!built_in) {
    *spec.mutable_workload() = workload(options);
  } else if (options.check || !options.compare_files.empty() || !options.weights.empty()) {
    throw Error("--check, --compare and --weight are for a program's own --build and --run");
  } else {
    *spec.mutable_workload()->mutable_output() = output_rules(options);
  }
  return spec;
}

v1::JobSpec calibrate_spec(const JobOptions& options) {
  v1::JobSpec spec = common_spec(options, "10m");
  v1::CalibrateSpec& calibrate = *spec.mutable_calibrate();
  for (const std::string& march : options.marches) calibrate.add_marches(filled("--march", march));
  if (options.compiler) calibrate.set_compiler(filled("--compiler", *options.compiler));
  require_utf8(spec);
  return spec;
}

}  // namespace truecost
