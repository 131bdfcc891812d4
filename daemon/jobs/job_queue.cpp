#include "daemon/jobs/job_queue.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "daemon/jobs/job_spec.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {
namespace {

constexpr std::size_t kMostQueued = 1000;
// How soon a watcher that has gone away is noticed.
constexpr std::chrono::seconds kWatcherCheck{1};

}  // namespace

JobQueue::JobQueue(Store& store, CompileExchange& exchange, Locations locations, Work run)
    : store_(store),
      exchange_(exchange),
      locations_(std::move(locations)),
      run_(std::move(run)),
      worker_([this](const std::stop_token& stop) { work(stop); }) {}

std::int64_t JobQueue::submit(const JobSpec& spec) {
  check_spec(spec);
  Job record;
  record.directory = printable(spec.caller.directory.native());
  record.workload = Secrets(spec.caller, spec.workload).hide(spec.workload);
  if (!spec.slurm) record.target = host_target();
  record.created_unix_seconds = std::time(nullptr);
  const std::scoped_lock lock(mutex_);
  enqueue(spec, record);
  return record.id;
}

void JobQueue::resume(std::int64_t id, Surroundings caller, double budget_seconds) {
  const std::scoped_lock lock(mutex_);
  Job record = store_.job(id);
  if (const auto entry = find(record.id); entry && entry != last_finished_)
    throw NotNow("job {0} has not ended; `truecost watch {0}` follows it", record.id);
  std::optional<JobSpec> spec = store_.spec_of(record.id);
  if (!spec) {
    throw NotNow("job {} {}", record.id,
                 !record.has_result() ? "is from a version that could not resume; start it again"
                                      : "has its result already; see `truecost report`");
  }
  caller.directory = spec->caller.directory;
  spec->workload = reveal_secrets(spec->workload, caller);
  spec->caller = std::move(caller);
  if (budget_seconds != 0) spec->budget_seconds = budget_seconds;
  check_spec(*spec);
  record.error = {};
  enqueue(*spec, record);
  last_finished_.reset();
}

void JobQueue::enqueue(const JobSpec& spec, Job& record) {
  if (closed_) throw NotNow("the daemon is stopping; try again");
  if (queue_.size() >= kMostQueued) throw TooMuch("{} jobs are waiting already", kMostQueued);
  JobSpec stored = spec;
  stored.caller.environment = {};
  stored.workload = record.workload;
  record.state = JobState::kQueued;
  store_.queue_job(record, stored);

  const auto entry = std::make_shared<Entry>(Entry{.spec = spec, .record = record});
  if (!queue_.empty()) {
    entry->events.emplace_back().note = fmt::format(
        "waiting for job {}, since only one can measure at a time", queue_.back()->record.id);
  }
  queue_.push_back(entry);
  changed_.notify_all();
}

void JobQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
    const std::shared_ptr<Entry> entry = queue_.front();
    entry->record.state = JobState::kRunning;
    lock.unlock();
    run(*entry);
    lock.lock();
    finish(entry);
  }
}

void JobQueue::run(Entry& entry) {
  const auto emit = [&](const JobEvent& event) {
    const std::scoped_lock lock(mutex_);
    if (event.progress) {
      entry.progress = *event.progress;
    } else {
      entry.events.push_back(event);
    }
    changed_.notify_all();
  };
  // Only this thread writes a running job's record, so it may read it with no lock.
  Job record = entry.record;
  spdlog::info("job {} starts in {}", record.id, record.directory);
  JobContext job{.id = record.id,
                 .spec = entry.spec,
                 .record = record,
                 .locations = locations_,
                 .scratch = locations_.cache / "job",
                 .store = store_,
                 .exchange = exchange_,
                 .stop = entry.stop.get_token(),
                 .emit = emit};
  run_(job, [&] {
    store_.update_job(record);
    const std::scoped_lock lock(mutex_);
    entry.record = record;
  });
  const std::scoped_lock lock(mutex_);
  entry.record = std::move(record);
}

void JobQueue::finish(const std::shared_ptr<Entry>& entry) {
  try {
    store_.update_job(entry->record);
  } catch (const std::exception& failure) {
    entry->events.emplace_back().warning =
        fmt::format("the result could not be stored: {}", failure.what());
  }
  entry->spec = {};
  entry->events.push_back({.finished = entry->record});
  last_finished_ = entry;
  std::erase(queue_, last_finished_);
  changed_.notify_all();
}

std::shared_ptr<JobQueue::Entry> JobQueue::find(std::int64_t id) const {
  if (last_finished_ && last_finished_->record.id == id) return last_finished_;
  const auto found =
      std::ranges::find_if(queue_, [id](const auto& entry) { return entry->record.id == id; });
  return found == queue_.end() ? nullptr : *found;
}

void JobQueue::watch(std::int64_t id, const std::function<void(const JobEvent&)>& deliver,
                     const std::function<bool()>& wanted) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = find(id);
  if (!entry) {
    lock.unlock();
    deliver({.finished = store_.job(id)});
    return;
  }
  std::size_t delivered = 0;
  double progress_delivered = 0;
  const auto has_news = [&] {
    return delivered < entry->events.size() ||
           entry->progress.elapsed_seconds != progress_delivered;
  };
  while (wanted()) {
    if (!changed_.wait_for(lock, kWatcherCheck, has_news)) continue;
    const JobEvent event = delivered < entry->events.size() ? entry->events[delivered++]
                                                            : JobEvent{.progress = entry->progress};
    if (event.progress) progress_delivered = event.progress->elapsed_seconds;
    lock.unlock();
    deliver(event);
    if (event.finished) break;
    lock.lock();
  }
}

void JobQueue::cancel(std::int64_t id) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = find(id);
  if (!entry) {
    store_.job(id);
    return;
  }
  entry->stop.request_stop();
  if (entry->record.state == JobState::kQueued) {
    entry->record.state = JobState::kCancelled;
    finish(entry);
  }
}

void JobQueue::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  for (const auto& entry : queue_) entry->stop.request_stop();
  changed_.wait(lock, [this] { return queue_.empty(); });
}

std::vector<Job> JobQueue::active_jobs() {
  const std::scoped_lock lock(mutex_);
  std::vector<Job> jobs;
  jobs.reserve(queue_.size());
  for (const auto& entry : queue_) jobs.push_back(entry->record);
  return jobs;
}

}  // namespace truecost
