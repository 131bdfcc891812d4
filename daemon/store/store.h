// The store's write side and the queries that only the daemon makes.
//
// Safe to call from any thread: one mutex guards the one connection.
#pragma once

#include <truecost/v1/evidence.pb.h>
#include <truecost/v1/service.pb.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/measure/meter.h"
#include "daemon/store/plan_stamps.h"
#include "models/plan.h"
#include "models/search/experience.h"

namespace SQLite {
class Database;
}

namespace truecost {

struct RunRecord {
  std::int64_t trial = 0;
  std::string phase;
  int command = 0;
  std::string metric;
  double cost = 0;
  const Measurement* measurement = nullptr;
  std::vector<std::uint64_t> function_samples;
};

/// What a confirmed plan means for one compile.
struct Publication {
  v1::Compile compile;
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

struct StoreCounts {
  int finished_jobs = 0;
  int served_functions = 0;
  int failed_compiles = 0;
};

class Store {
 public:
  /// Creates or migrates the file. Jobs that an earlier daemon left unfinished become failed.
  explicit Store(const std::filesystem::path& file);
  ~Store();

  /// Sets the job's id.
  void add_job(v1::Job& job);
  void update_job(const v1::Job& job);
  std::optional<v1::Job> find_job(std::int64_t id);

  std::int64_t add_trial(std::int64_t job, const Plan& plan, const std::string& outcome,
                         Seconds build_time);
  void set_outcome(std::int64_t trial, const std::string& outcome, const std::string& detail);
  void add_run(const RunRecord& run);

  Experience experience(const ExperienceKey& key);
  void add_attempts(std::int64_t job, const ExperienceKey& key, const std::vector<Attempt>& all);
  void add_evidence(std::int64_t job, const std::vector<v1::Evidence>& all);

  /// Serves all of a job's plan or, on failure, none of it.
  void publish(std::int64_t job, const std::string& target, const std::vector<Publication>& all);
  /// `stale` gets the digests of the texts that overrides for these files were made for instead.
  Plan served_plan(const std::string& target, const v1::Compile& compile,
                   std::set<std::string>* stale = nullptr);
  /// The plans of the latest jobs that tuned these files, newest first and with no fingerprints,
  /// whatever the compiler, flags and code were then.
  std::vector<Plan> earlier_winners(const std::string& target, const std::set<std::string>& units);

  void add_experiment(std::int64_t job, const ExperimentKey& key,
                      const v1::ExperimentRecord& record);
  /// From a calibration that did not come to its end.
  std::optional<v1::ExperimentRecord> unfinished_experiment(const ExperimentKey& key);
  /// Ends a calibration. A model that was not accepted leaves the earlier one served.
  void publish_models(const google::protobuf::RepeatedPtrField<v1::Model>& models);
  /// The overrides for all instruction sets; the plugin gives each function its own. Throws Error
  /// when the compile asks for a version that does not exist.
  Plan model_plan(const std::string& target, const v1::Compile& compile);
  std::vector<v1::Model> models(const v1::ModelChoice& choice);

  /// Adds the job, which is done, and serves the plans as its own. Throws Error for a bad one.
  void import_plans(v1::Job& job, const v1::PlanSet& set);
  /// 0 stands for the latest job that served anything. Returns the job, or throws Error.
  std::int64_t roll_back(std::int64_t wanted);

  void add_failed_compile(const v1::Compile& compile);
  StoreCounts counts();

 private:
  using Stamps = std::vector<std::filesystem::path>;

  // These are called with the mutex held.
  void insert_job(v1::Job& job);
  void insert_overrides(std::int64_t job, const std::string& target,
                        const std::vector<Publication>& all);
  void insert_models(const google::protobuf::RepeatedPtrField<v1::Model>& models);
  /// Those of all that the job serves or has replaced.
  [[nodiscard]] Stamps stamps_of(std::int64_t job) const;
  /// After a change to what is served.
  void announce(const Stamps& stamps);

  PlanStamps stamps_;
  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  /// By target, LLVM's version and the model's, since every compile asks.
  std::map<std::tuple<std::string, std::string, std::int64_t>, Plan> model_plans_;
};

}  // namespace truecost
