// The store's write side and the queries that only the daemon makes.
//
// It leaves out the lines in which a message quotes a command's output.
//
// Safe to call from any thread: one mutex guards the one connection.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "daemon/store/plan_stamps.h"
#include "daemon/store/served_plans.h"
#include "models/plan/plan.h"
#include "models/records/checkpoint.h"
#include "models/records/compile.h"
#include "models/records/cost_model.h"
#include "models/records/evidence.h"
#include "models/records/job.h"
#include "models/records/measurement.h"
#include "models/search/experience.h"

namespace SQLite {
class Database;
}

namespace truecost {

struct RunRecord {
  std::int64_t trial = 0;
  std::string host;
  std::string phase;
  int command = 0;
  std::string metric;
  double cost = 0;
  const Measurement* measurement = nullptr;
  std::vector<std::uint64_t> function_samples;
};

/// What a confirmed plan means for one compile.
struct Publication {
  CompileKey compile;
  /// With fingerprints.
  Plan plan;
  /// All that identify this compile's code. Earlier overrides for that code are replaced.
  std::set<std::string> fingerprints;
};

/// Jobs with the same key can learn from each other's attempts.
struct ExperienceKey {
  std::string target;
  std::string compiler;
  std::string workload;
};

struct ExperimentKey {
  std::string target;
  std::string march;
  /// Of all else that decides its outcome.
  std::string digest;
};

/// What is empty or 0 selects all.
struct ModelChoice {
  std::string target;
  std::string compiler;
  std::string march;
  std::int64_t version = 0;
};

class Store {
 public:
  /// Creates or migrates the file. Jobs that an earlier daemon left unfinished become interrupted.
  explicit Store(const std::filesystem::path& file);
  ~Store();

  /// Gives a new job its id. The spec is kept until the job has a result.
  void queue_job(Job& job, const JobSpec& spec);
  void update_job(const Job& job);
  /// Throws NotFound.
  Job job(std::int64_t id);
  /// Oldest first, and without their results.
  std::vector<Job> jobs_after(std::int64_t id, int most);
  std::optional<JobSpec> spec_of(std::int64_t job);
  void add_checkpoint(std::int64_t job, std::int64_t number, const SweepCheckpoint& checkpoint);
  /// Serialized, and in order.
  std::vector<std::string> checkpoints(std::int64_t job);
  /// Returns how many runs it removed.
  std::uint64_t prune(unsigned days);

  std::int64_t add_trial(std::int64_t job, const Plan& plan, const std::string& outcome,
                         Seconds build_time);
  void set_outcome(std::int64_t trial, const std::string& outcome, const std::string& detail);
  void add_run(const RunRecord& run);

  /// Whatever `job` itself has tried is ruled out.
  Experience experience(std::int64_t job, const ExperienceKey& key);
  void add_attempts(std::int64_t job, const ExperienceKey& key, std::span<const Attempt> all,
                    TuneCheckpoint checkpoint);
  void add_evidence(std::int64_t job, const std::vector<Evidence>& all);

  /// Stores the job, which is done, and serves all of its plan; or, on failure, does neither.
  void publish(const Job& job, const std::vector<Publication>& all);
  ServedPlans& served();
  /// The plans of the latest jobs that tuned these files, newest first and with no fingerprints,
  /// whatever the compiler, flags and code were then.
  std::vector<Plan> earlier_winners(const std::string& target, const std::set<std::string>& units);

  void add_experiment(std::int64_t job, const ExperimentKey& key, ExperimentRecord record);
  /// From a calibration that did not come to its end.
  std::optional<ExperimentRecord> unfinished_experiment(const ExperimentKey& key);
  /// As publish, for a calibration. A model that was not accepted leaves the earlier one served.
  void publish_models(const Job& job);
  std::vector<Model> models(const ModelChoice& choice);

  /// Adds the job, which is done, and serves the plans as its own. Throws Error for a bad one.
  void import_plans(Job& job, const PlanSet& set);
  /// 0 stands for the latest job that served anything. Returns the job, or throws Error.
  std::int64_t roll_back(std::int64_t wanted);

  void add_failed_compile(const CompileKey& compile);
  /// The fields that the store knows.
  DaemonStatus counts();

 private:
  using Stamps = std::vector<std::filesystem::path>;

  // These are called with the mutex held.
  void insert_job(Job& job);
  void write_job(Job job);
  void mark_interrupted_jobs();
  void write_checkpoint(std::int64_t job, std::int64_t number, const std::string& checkpoint);
  void insert_overrides(std::int64_t job, const std::string& target,
                        const std::vector<Publication>& all);
  void insert_models(const std::vector<Model>& models);
  /// Before a change is committed. Returns the stamps of all that the job serves or has replaced.
  [[nodiscard]] Stamps begin_change(std::int64_t job) const;
  /// After a change to what is served.
  void announce(const Stamps& stamps);

  PlanStamps stamps_;
  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  std::unique_ptr<ServedPlans> served_;
  /// Counting them takes a scan.
  std::optional<DaemonStatus> served_counts_;
};

}  // namespace truecost
