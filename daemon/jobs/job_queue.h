// Runs jobs one at a time, so that two never measure on this machine at once.
//
// One thread of its own runs the jobs. Any thread may call any method; the mutex guards the queue
// and every entry's record and events.
#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "daemon/context/job_context.h"

namespace truecost {

class JobQueue {
 public:
  /// `run` is as run_job.
  using Work = std::function<void(JobContext&, const std::function<void()>& on_start)>;
  JobQueue(Store& store, CompileExchange& exchange, Locations locations, Work run);

  /// Throws Error for a bad spec, and once the queue is closed.
  std::int64_t submit(const JobSpec& spec);
  /// This and the next two throw NotFound for an unknown job.
  void resume(std::int64_t id, Surroundings caller, double budget_seconds);
  /// Hands the job's events to `deliver` until the job is finished or `wanted` turns false.
  void watch(std::int64_t id, const std::function<void(const JobEvent&)>& deliver,
             const std::function<bool()>& wanted);
  void cancel(std::int64_t id);
  /// Cancels all jobs, and waits until their trees are restored.
  void close();
  std::vector<Job> active_jobs();

 private:
  struct Entry {
    JobSpec spec;
    Job record;
    std::stop_source stop;
    /// All but progress, of which a late watcher needs only the latest.
    std::vector<JobEvent> events;
    Progress progress;
  };

  /// With the mutex held.
  void enqueue(const JobSpec& spec, Job& record);
  void work(const std::stop_token& stop);
  void run(Entry& entry);
  void finish(const std::shared_ptr<Entry>& entry);
  [[nodiscard]] std::shared_ptr<Entry> find(std::int64_t id) const;

  Store& store_;
  CompileExchange& exchange_;
  Locations locations_;
  Work run_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// The first is running, or about to.
  std::deque<std::shared_ptr<Entry>> queue_;
  /// Kept for a watcher that arrives after a quick job has ended.
  std::shared_ptr<Entry> last_finished_;
  bool closed_ = false;
  std::jthread worker_;
};

}  // namespace truecost
