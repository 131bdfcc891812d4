// Which member of each native type is which field of its message.
#include "proto/marshal/marshal.h"

#include <google/protobuf/util/json_util.h>

#include <nlohmann/json.hpp>

#include "models/records/checkpoint.h"
#include "models/records/compile.h"
#include "models/records/evidence.h"
#include "models/records/measurement.h"
#include "proto/marshal/fields.h"
#include "proto/marshal/json_fields.h"
#include "proto/marshal/library_logs.h"
#include "support/error.h"
#include "truecost/v1/checkpoint.pb.h"
#include "truecost/v1/compile_log.pb.h"
#include "truecost/v1/evidence.pb.h"
#include "truecost/v1/service.pb.h"

namespace truecost {
namespace marshal {

TRUECOST_MESSAGE(CostMatch, CostMatch, transform, op, type);
TRUECOST_MESSAGE(OverrideKey, Override, layer, unit, function, fingerprint, site, knob, match,
                 fp_as_flags_allow, counts, when);
TRUECOST_MESSAGE(Override, Override, layer, unit, function, fingerprint, site, knob, match, value,
                 fp_as_flags_allow, counts, when);

template <>
struct Fields<PluginPlan> {
  using Message = v1::Plan;
  static void transfer(const PluginPlan& native, Message& message) {
    copy(native.overrides, message);
    copy(native.watch, *message.mutable_watch());
  }
  /// A compiler acts on this one, so it is checked. The plans in a job's record are only shown.
  static void transfer(PluginPlan& native, const Message& message) {
    copy(message, native.overrides);
    copy(message.watch(), native.watch);
    for (const auto& [key, value] : native.overrides) check_override(key, value);
  }
};

TRUECOST_MESSAGE(Landmark, Project::Landmark, path, digest);
TRUECOST_MESSAGE(Project, Project, id, label, marks, landmarks, in_repository);
TRUECOST_MESSAGE(CompilePlans, CompilePlans, compiler, flags, plan, project, withdrawn);
TRUECOST_MESSAGE(PlanSet, PlanSet, target, llvm_version, plugin_version, compiles, model, projects);
TRUECOST_MESSAGE(Source, Source, unit, digest, definitions, code_digest);
TRUECOST_MESSAGE(CompileKey, Compile, compiler, codegen_flags, sources, without_model,
                 model_version);
TRUECOST_MESSAGE(PlanRequest, GetPlanRequest, compile, target, job_token, marks, projects, outputs);
TRUECOST_MESSAGE(PlanAnswer, GetPlanResponse, plan, stale_fingerprints, projects, candidates,
                 made_for);
TRUECOST_MESSAGE(PlanVersions::File, GetPlanVersionsResponse::File, compiler, flags, unit, version);
TRUECOST_MESSAGE(PlanVersions, GetPlanVersionsResponse, version, files, models);
TRUECOST_MESSAGE(CompileReport, ReportCompileRequest, compile, job_token, passed_through, failed,
                 outputs, log_directory, arguments, directory, link_log_directory, source_paths);

TRUECOST_MESSAGE(SourceLine, SourceLine, file, line);
TRUECOST_MESSAGE(Price, Price, (operation.knob, knob), (operation.op, op), (operation.type, type),
                 count, cost);
TRUECOST_MESSAGE(Offer, Option, (key, override), current, weight, flipping_values, relevance);
TRUECOST_MESSAGE(Decision, Decision, transform, site, fired, summary, predicted_cost, width,
                 prices);
TRUECOST_MESSAGE(SiteLog, SiteLog, id, lines, start, features);
TRUECOST_MESSAGE(FunctionLog, FunctionLog, name, fingerprint, shared, code, (offers, options),
                 withheld, decisions, sites, start, beside_reals, isa, prices, inlined,
                 withheld_before_link, local, features, rules);
TRUECOST_MESSAGE(CounterLayout::Block, CounterLayout::Block, counter, successors);
TRUECOST_MESSAGE(CounterLayout::Site, CounterLayout::Site, number, block, select, callees, sizes);
TRUECOST_MESSAGE(CounterLayout::Function, CounterLayout::Function, name, fingerprint, shared,
                 blocks, sites, callees);
TRUECOST_MESSAGE(CounterLayout, CounterLayout, file, bytes, functions);
TRUECOST_MESSAGE(UnitLog, UnitLog, source, stamp, functions, awaits_link, sets_fp_environment,
                 countable, refused_counts, counters);

TRUECOST_MESSAGE(WidthErrors, WidthErrors, wrong, time_lost);
TRUECOST_MESSAGE(HeldOut, HeldOut, kernels, speedup, low, high, llvm, model, (llvm.loops, loops));
TRUECOST_MESSAGE(FittedCost, FittedCost, transform, samples, fitted_percent, served_percent);
TRUECOST_MESSAGE(OperationCost, Cost, (operation.knob, knob), (operation.op, op),
                 (operation.type, type), form, llvm_cost, measured, measured_cost, transforms);
TRUECOST_MESSAGE(ProposalOutcome, Proposal, name, kept, verdict, changed, speedups);
TRUECOST_MESSAGE(KernelOutcome, KernelOutcome, name, family, transform, role, llvm_decision,
                 model_decision, speedup, speedup_by_width, predicted_by_width, llvm_width, unit,
                 symbol, site);
TRUECOST_MESSAGE(Belief, Belief, (setting.knob, knob), (setting.match, match),
                 (setting.value, value), when, speedup, promise, decisions, programs, confident);
TRUECOST_MESSAGE(Model, Model, version, target, llvm_version, march, isa, accepted, verdict, plan,
                 metric, unit, held_out, costs, proposals, kernels, beliefs);

TRUECOST_MESSAGE(Surroundings, Caller, directory, environment, cpus, umask, stack_limit);
TRUECOST_MESSAGE(RunCommand, RunCommand, command, weight);
TRUECOST_MESSAGE(OutputRules, OutputRules, compare_files, masks, tolerance, check_command);
TRUECOST_MESSAGE(ServerCommands, Server, start, ready);
TRUECOST_MESSAGE(Workload, Workload, build, runs, maximize, minimize, output, server);
TRUECOST_MESSAGE(CheckSpec, CheckSpec, plan_file);
TRUECOST_MESSAGE(TuneSpec, TuneSpec, max_trials, min_gain, transforms, tti_only, max_code_growth,
                 max_compile_growth, no_profile);
TRUECOST_MESSAGE(SweepSpec, SweepSpec, transform, max_trials, rounds);
TRUECOST_MESSAGE(CalibrateSpec, CalibrateSpec, compiler, marches);
TRUECOST_MESSAGE(SlurmSpec, SlurmSpec, partition, constraint, nodes);
TRUECOST_MESSAGE(JobSpec, JobSpec, caller, workload, budget_seconds, seed, fp_as_flags_allow, tune,
                 sweep, calibrate, one_at_a_time, slurm, check);

TRUECOST_MESSAGE(Speedup, Speedup, value, low, high, pairs);
TRUECOST_MESSAGE(ModelOutcome, ModelOutcome, alone, with_plan, switched_off);
TRUECOST_MESSAGE(ServedOutcome, ServedOutcome, jobs, speedup, withdrawn, improvement);
TRUECOST_MESSAGE(Step, Step, trials, seconds, speedup, plan);
TRUECOST_MESSAGE(DecisionPair, DecisionPair, transform, site, file, line, llvm, ours, llvm_cost,
                 our_cost);
TRUECOST_MESSAGE(HotFunction, HotFunction, name, symbol, unit, share, speedup, inlined, file, line,
                 bytes_before, bytes_after, changed, decisions, settings, speedup_error, rules);
TRUECOST_MESSAGE(ForeignCode, ForeignCode, file, share);
TRUECOST_MESSAGE(TriedChanges, TriedChanges, kind, settings);
TRUECOST_MESSAGE(CheckResult, CheckResult, passed, speedup, metric, baseline_cost, verdict);
TRUECOST_MESSAGE(Finding, Finding, outcome, detail, plan);
TRUECOST_MESSAGE(PatchingWork, PatchingWork, patched_builds, functions_compared,
                 functions_differing);
TRUECOST_MESSAGE(ProfileOutcome, ProfileOutcome, obstacle, alone, seconds, functions, withheld,
                 used, is_baseline);
TRUECOST_MESSAGE(TuneResult, TuneResult, accepted, speedup, metric, trials, seconds, noise, verdict,
                 plan, functions, foreign_share, fp_withheld_share, findings, compiler, builds,
                 build_seconds, run_seconds, steps, fp_freeable_share, model, pair_speedups,
                 baseline_cost, served, patching, profile, foreign_code, kernel_share, tried,
                 next_step);
TRUECOST_MESSAGE(SweepPoint, SweepPoint, function, setting, fired, decision, predicted_cost,
                 changed, cost, cost_low, cost_high, speedup, symbol, unit, share, plan);
TRUECOST_MESSAGE(SweepResult, SweepResult, transform, metric, seconds, points, findings);
TRUECOST_MESSAGE(CalibrateResult, CalibrateResult, models, seconds, experiments,
                 resumed_experiments);
TRUECOST_MESSAGE(ImportResult, ImportResult, file);
TRUECOST_MESSAGE(Machine, Machine, hosts, cpu, cpus);
TRUECOST_MESSAGE(Job, Job, id, state, directory, workload, target, created_unix_seconds, error,
                 tune, sweep, calibrate, imported, compiler, machine, project, check);
TRUECOST_MESSAGE(Progress, Progress, phase, elapsed_seconds, budget_seconds, trials, best_speedup,
                 trying);
TRUECOST_MESSAGE(JobEvent, JobEvent, progress, note, warning, finished);
TRUECOST_MESSAGE(DaemonStatus, GetStatusResponse, version, pid, target, database, active_jobs,
                 finished_jobs, served_functions, failed_compiles, targets, port);
TRUECOST_MESSAGE(Evidence, Evidence, unit, symbol, compiler, flags, model, source, bitcode,
                 loop_before, loop_after);

TRUECOST_MESSAGE(TuneCheckpoint::Undecided, TuneCheckpoint::Undecided, code, setting);
TRUECOST_MESSAGE(TuneCheckpoint, TuneCheckpoint, spent_seconds, best, with_leaders, undecided,
                 machine_codes, steps, findings, builds, build_seconds, run_seconds);
TRUECOST_MESSAGE(SweepCheckpoint::Sample, SweepCheckpoint::Sample, region, code, cost, reference);
TRUECOST_MESSAGE(SweepCheckpoint, SweepCheckpoint, metric, samples);

TRUECOST_MESSAGE(NodeFacts, NodeFacts, version, host, target, cpu_model, cpus, cores, memory_bytes,
                 (perf.allows_events, allows_perf_events), (perf.counts_cycles, counts_cycles),
                 (perf.obstacle, perf_obstacle), pmu_type, slurm_job);
TRUECOST_MESSAGE(Command, NodeCommand, text, surroundings, (surroundings.isolation, stand_ins),
                 time_limit, standard_input, kept_output, trace_files);
TRUECOST_MESSAGE(MeterOptions, NodeRequest::Meter, sample, pin, expected_time, watch_every_cpu,
                 lossy_tries, by_ptrace, server);
TRUECOST_MESSAGE(NodeRequest, NodeRequest, commands, meter, install, dates_of);
TRUECOST_MESSAGE(FileUses, NodeFileUses, read, written, rewritten, touched, changed_by_others,
                 lacked_rights);
TRUECOST_MESSAGE(HardwareCounts, NodeMeasurement::Hardware, cycles, instructions);
TRUECOST_MESSAGE(MappedFile, NodeMeasurement::File, path, inode, samples);
TRUECOST_MESSAGE(Measurement, NodeMeasurement, (completion.ending, ending), (completion.code, code),
                 (completion.standard_output, standard_output),
                 (completion.standard_error, standard_error), (completion.wall, wall),
                 (completion.peak_bytes, peak_bytes), (completion.files, file_uses), hardware,
                 task_clock, parallel, files, total_samples, sample_period,
                 (completion.cpu_time, cpu_time), lost_records, left_its_cpu, server_fault);
TRUECOST_MESSAGE(NodeReply, NodeReply, facts, measurements, dates, error);

void copy(const Plan& from, v1::Plan& to) {
  to.set_format_version(kPlanFormatVersion);
  for (const auto& [key, value] : from) {
    copy(key, *to.add_overrides());
    to.mutable_overrides()->rbegin()->set_value(value);
  }
}

void copy(const v1::Plan& from, Plan& to) {
  if (!from.overrides().empty() && from.format_version() != kPlanFormatVersion) {
    throw Error("the plan has format version {}, and this truecost reads version {}",
                from.format_version(), kPlanFormatVersion);
  }
  for (const v1::Override& entry : from.overrides()) {
    OverrideKey key;
    copy(entry, key);
    to.insert_or_assign(to.end(), std::move(key), entry.value());
  }
}

void copy(const Isolation::StandIns& from, google::protobuf::RepeatedPtrField<v1::StandIn>& to) {
  for (const auto& [path, stand_in] : from) {
    to.Add()->set_path(path);
    to.rbegin()->set_copy(stand_in);
  }
}

void copy(const google::protobuf::RepeatedPtrField<v1::StandIn>& from, Isolation::StandIns& to) {
  for (const v1::StandIn& message : from) to[message.path()] = message.copy();
}

}  // namespace marshal

namespace util = google::protobuf::util;
template <typename Native>
using MessageOf = marshal::Fields<Native>::Message;

template <typename Native>
void Marshal<Native>::write(const Native& native, google::protobuf::Message& message) {
  marshal::copy(native, dynamic_cast<MessageOf<Native>&>(message));
}

template <typename Native>
Native Marshal<Native>::read(const google::protobuf::Message& message) {
  Native native;
  marshal::copy(dynamic_cast<const MessageOf<Native>&>(message), native);
  return native;
}

template <typename Native>
std::string Marshal<Native>::encode(const Native& native, Encoding encoding) {
  MessageOf<Native> message;
  write(native, message);
  silence_protobuf_logs();
  if (encoding == Encoding::kBytes) return message.SerializeAsString();
  util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  if (const auto status = util::MessageToJsonString(message, &text, options); !status.ok())
    throw Error("cannot write a {}: {}", message.GetTypeName(), status.ToString());
  return text;
}

template <typename Native>
Native Marshal<Native>::decode(const std::string& text, Encoding encoding) {
  MessageOf<Native> message;
  util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (encoding == Encoding::kBytes) {
    silence_protobuf_logs();
    if (!message.ParseFromString(text)) throw Error("a {} is damaged", message.GetTypeName());
  } else if (const auto status = util::JsonStringToMessage(text, &message, options); !status.ok()) {
    throw Error("cannot read a {}: {}", message.GetTypeName(), status.ToString());
  }
  return read(message);
}

template <typename Native>
nlohmann::json Marshal<Native>::all_fields(const Native& native) {
  MessageOf<Native> message;
  write(native, message);
  return json_fields(message);
}

template struct Marshal<CompileReport>;
template struct Marshal<DaemonStatus>;
template struct Marshal<Evidence>;
template struct Marshal<Belief>;
template struct Marshal<Finding>;
template struct Marshal<Job>;
template struct Marshal<JobEvent>;
template struct Marshal<JobSpec>;
template struct Marshal<Machine>;
template struct Marshal<Model>;
template struct Marshal<NodeReply>;
template struct Marshal<NodeRequest>;
template struct Marshal<OperationCost>;
template struct Marshal<Override>;
template struct Marshal<PlanAnswer>;
template struct Marshal<PlanRequest>;
template struct Marshal<PlanSet>;
template struct Marshal<PlanVersions>;
template struct Marshal<PluginPlan>;
template struct Marshal<Project>;
template struct Marshal<Surroundings>;
template struct Marshal<SweepCheckpoint>;
template struct Marshal<TuneCheckpoint>;
template struct Marshal<UnitLog>;

}  // namespace truecost
