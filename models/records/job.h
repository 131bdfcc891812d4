// A job, its progress and its result. job.proto says what each field means.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/records/cost_model.h"
#include "models/records/job_spec.h"

namespace truecost {

struct Speedup {
  double value = 0;
  double low = 0;
  double high = 0;
  unsigned pairs = 0;
};

struct ModelOutcome {
  Speedup alone;
  std::optional<Speedup> with_plan;
  bool switched_off = false;
};

struct ServedOutcome {
  std::set<std::int64_t> jobs;
  Speedup speedup;
  unsigned withdrawn = 0;
  std::optional<Speedup> improvement;
};

struct Step {
  unsigned trials = 0;
  double seconds = 0;
  double speedup = 0;
  Plan plan;
};

struct DecisionPair {
  std::string transform;
  std::string site;
  std::string file;
  unsigned line = 0;
  std::string llvm;
  std::string ours;
  std::optional<double> llvm_cost;
  std::optional<double> our_cost;
};

struct HotFunction {
  std::string name;
  std::string symbol;
  std::string unit;
  double share = 0;
  double speedup = 0;
  bool inlined = false;
  std::string file;
  unsigned line = 0;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
  bool changed = false;
  std::vector<DecisionPair> decisions;
  std::vector<Override> settings;
  double speedup_error = 0;
  Plan rules;
};

struct ForeignCode {
  std::string file;
  double share = 0;
};

struct TriedChanges {
  std::string kind;
  unsigned settings = 0;
};

struct Finding {
  std::string outcome;
  std::string detail;
  Plan plan;
};

/// What a search has done so far.
struct SearchWork {
  unsigned builds = 0;
  double build_seconds = 0;
  double run_seconds = 0;
  std::vector<Step> steps;
  std::vector<Finding> findings;
};

struct PatchingWork {
  unsigned patched_builds = 0;
  unsigned functions_compared = 0;
  unsigned functions_differing = 0;
};

struct ProfileOutcome {
  std::string obstacle;
  Speedup alone;
  double seconds = 0;
  unsigned functions = 0;
  unsigned withheld = 0;
  bool used = false;
  bool is_baseline = false;
};

struct TuneResult : SearchWork {
  bool accepted = false;
  Speedup speedup;
  std::string metric;
  unsigned trials = 0;
  double seconds = 0;
  double noise = 0;
  std::string verdict;
  Plan plan;
  std::vector<HotFunction> functions;
  double foreign_share = 0;
  double fp_withheld_share = 0;
  std::string compiler;
  double fp_freeable_share = 0;
  std::optional<ModelOutcome> model;
  std::vector<double> pair_speedups;
  double baseline_cost = 0;
  std::optional<ServedOutcome> served;
  PatchingWork patching;
  std::optional<ProfileOutcome> profile;
  std::vector<ForeignCode> foreign_code;
  double kernel_share = 0;
  std::vector<TriedChanges> tried;
  std::string next_step;
};

struct CheckResult {
  bool passed = false;
  Speedup speedup;
  std::string metric;
  double baseline_cost = 0;
  std::string verdict;
};

struct SweepPoint {
  std::string function;
  std::string setting;
  bool fired = false;
  std::string decision;
  std::optional<double> predicted_cost;
  bool changed = false;
  double cost = 0;
  double cost_low = 0;
  double cost_high = 0;
  Speedup speedup;
  std::string symbol;
  std::string unit;
  double share = 0;
  Plan plan;
};

struct SweepResult {
  std::string transform;
  std::string metric;
  double seconds = 0;
  std::vector<SweepPoint> points;
  std::vector<Finding> findings;
};

struct CalibrateResult {
  std::vector<Model> models;
  double seconds = 0;
  unsigned experiments = 0;
  unsigned resumed_experiments = 0;
};

struct ImportResult {
  std::string file;
};

struct Machine {
  std::vector<std::string> hosts;
  std::string cpu;
  unsigned cpus = 0;
};

/// With the numbers of the API.
enum class JobState : std::uint8_t {
  kUnknown,
  kQueued,
  kRunning,
  kDone,
  kFailed,
  kCancelled,
  kInterrupted
};

struct Job {
  std::int64_t id = 0;
  JobState state = JobState::kUnknown;
  std::string directory;
  Workload workload;
  std::string target;
  std::int64_t created_unix_seconds = 0;
  std::string error;
  /// At most one of these five.
  std::optional<TuneResult> tune;
  std::optional<SweepResult> sweep;
  std::optional<CalibrateResult> calibrate;
  std::optional<ImportResult> imported;
  std::optional<CheckResult> check;
  std::string compiler;
  Machine machine;
  std::string project;

  [[nodiscard]] bool has_result() const { return tune || sweep || calibrate || imported || check; }
  [[nodiscard]] bool is_active() const {
    return state == JobState::kQueued || state == JobState::kRunning;
  }
};

struct Progress {
  std::string phase;
  double elapsed_seconds = 0;
  double budget_seconds = 0;
  unsigned trials = 0;
  double best_speedup = 0;
  std::string trying;
};

/// One of these.
struct JobEvent {
  std::optional<Progress> progress;
  std::optional<std::string> note;
  std::optional<std::string> warning;
  std::optional<Job> finished;
};

struct DaemonStatus {
  std::string version;
  int pid = 0;
  std::string target;
  std::string database;
  std::vector<Job> active_jobs;
  unsigned finished_jobs = 0;
  unsigned served_functions = 0;
  unsigned failed_compiles = 0;
  std::vector<std::string> targets;
  int port = 0;
};

}  // namespace truecost
