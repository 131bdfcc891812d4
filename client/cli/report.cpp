// `truecost report`, from the database alone.
#include <fstream>
#include <iostream>

#include "client/cli/commands.h"
#include "client/cli/job_json.h"
#include "client/cli/job_text.h"
#include "client/cli/quantities.h"
#include "daemon/measure/descriptor.h"
#include "daemon/store/store_reader.h"
#include "models/error.h"
#include "proto/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kJobsInText = 5;

std::string report_text(const StoreReader& store, const std::vector<v1::Job>& jobs) {
  if (jobs.empty()) return "No jobs yet; `truecost tune` starts one.\n";
  const std::size_t left_out = jobs.size() - std::min(jobs.size(), kJobsInText);
  std::string text;
  if (left_out > 0) {
    text = fmt::format("{} not shown; see `truecost jobs` and `truecost report --job ID`.\n",
                       format_count(left_out, "older job"));
  }
  for (std::size_t index = left_out; index < jobs.size(); ++index) {
    if (!text.empty()) text += "\n\n";
    text += job_text(jobs[index], store.trial_outcomes(jobs[index].id()));
  }
  return text;
}

std::string report(const fs::path& database, const ReportOptions& options) {
  const StoreReader store(database);
  std::vector<v1::Job> jobs = store.jobs();
  if (options.job) {
    std::erase_if(jobs, [&](const v1::Job& job) { return job.id() != *options.job; });
    if (jobs.empty()) throw Error("there is no job {} in {}", *options.job, database.string());
  }
  if (!options.json) return report_text(store, jobs);
  std::vector<ReportedJob> reported;
  reported.reserve(jobs.size());
  for (const v1::Job& job : jobs) reported.push_back({job, store.trial_outcomes(job.id())});
  return report_json(reported);
}

bool is_part_of(const fs::path& database, const fs::path& file) {
  return std::ranges::any_of(std::array{"", "-wal", "-shm"}, [&](const char* suffix) {
    std::error_code missing;
    return fs::equivalent(database.string() + suffix, file, missing);
  });
}

}  // namespace

int write_report(const ReportOptions& options) {
  const fs::path own_database = Locations::from_environment().database();
  const fs::path database = options.database.empty() ? own_database : options.database;
  const std::string text = report(database, options);
  if (options.output.empty() || options.output == "-") {
    std::cout << text;
    return 0;
  }
  if (is_part_of(database, options.output) || is_part_of(own_database, options.output)) {
    throw Error("--output {} would overwrite the database", options.output.string());
  }
  if (!(std::ofstream(options.output) << text).flush()) {
    throw Error("cannot write {}: {}", options.output.string(), describe_errno());
  }
  return 0;
}

}  // namespace truecost
