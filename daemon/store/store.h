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
class Transaction;
}  // namespace SQLite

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

/// What a job does to the overrides that are served.
struct PlanChange {
  /// They take the place of all that their project has for the same code.
  std::vector<StoredOverride> added;
  /// Others that are to go, by id.
  std::set<std::int64_t> withdrawn;
};

/// Jobs with the same key can learn from each other's attempts.
struct ExperienceKey {
  std::string target;
  std::string compiler;
  std::string workload;
  /// As in MeasuredDecision. Empty where the job's gains are not those of time.
  std::string program;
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
  /// On a full disk it only serves, until a call that writes finds room. Given the
  /// `owner`, another host whose daemon has the file, it only ever serves.
  explicit Store(const std::filesystem::path& file, std::string owner = "");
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
  void publish(const Job& job, const PlanChange& change);
  /// See enrol_project.
  std::string enrol(const Project& project);
  ServedPlans& served();
  /// The plans of the latest jobs that tuned these files, newest first and with no fingerprints,
  /// whatever the compiler, flags and code were then.
  std::vector<Plan> earlier_winners(const std::string& target, const std::set<std::string>& units);

  /// As publish, for a calibration. A model that was not accepted leaves the earlier one served.
  void publish_models(const Job& job);
  void add_decisions(std::int64_t job, const std::string& target,
                     const std::vector<MeasuredDecision>& all);
  /// The latest.
  std::vector<MeasuredDecision> decisions(const std::string& target, int most);
  /// Those of the latest calibration that is not rolled back.
  std::vector<Belief> beliefs(const std::string& target);
  std::vector<Model> models(const ModelChoice& choice);

  /// Adds the job, which is done, and serves the plans as its own. Returns how many overrides are
  /// no longer served. Throws Error for a bad plan.
  std::size_t import_plans(Job& job, const PlanSet& set);
  /// 0 stands for the latest job that can be. Returns the job. Both throw Error.
  std::int64_t roll_back(std::int64_t wanted);
  void undo_rollback(std::int64_t job);

  void add_failed_compile(const CompileKey& compile);
  /// The fields that the store knows.
  DaemonStatus counts();

 private:
  // These are called with the mutex held.
  /// False on a full disk.
  bool open_for_writing();
  void require_writable();
  /// Returns its id, which a new job gets here.
  std::int64_t write_job(Job job);
  void write_checkpoint(std::int64_t job, std::int64_t number, const std::string& checkpoint);
  void apply(std::int64_t job, const PlanChange& change);
  /// Serves what the job, or its rollback, now calls for, and commits.
  void commit_change(std::int64_t job, SQLite::Transaction& transaction);
  void insert_decision(std::int64_t job, const std::string& target, const std::string& program,
                       const MeasuredDecision& decision);
  void insert_models(const std::vector<Model>& models);
  /// After a change to what is served.
  void announce();

  std::filesystem::path file_;
  std::string owner_;
  PlanStamps stamps_;
  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  bool writable_ = false;
  std::unique_ptr<ServedPlans> served_;
  /// Counting them takes a scan.
  std::optional<DaemonStatus> served_counts_;
};

}  // namespace truecost
