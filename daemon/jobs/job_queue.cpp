#include "daemon/jobs/job_queue.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "daemon/check/printable.h"
#include "daemon/jobs/job_runner.h"
#include "models/error.h"

namespace truecost {
namespace {

constexpr std::size_t kMostQueued = 1000;
// How soon a watcher that has gone away is noticed.
constexpr std::chrono::seconds kWatcherCheck{1};

v1::JobEvent finished_event(const v1::Job& record) {
  v1::JobEvent event;
  *event.mutable_finished() = record;
  return event;
}

}  // namespace

JobQueue::JobQueue(Store& store, CompileExchange& exchange, std::string target,
                   std::filesystem::path scratch)
    : store_(store),
      exchange_(exchange),
      target_(std::move(target)),
      scratch_(std::move(scratch)),
      worker_([this](const std::stop_token& stop) { work(stop); }) {}

std::int64_t JobQueue::submit(const v1::JobSpec& spec) {
  check_spec(spec);
  const auto entry = std::make_shared<Entry>();
  entry->spec = spec;
  v1::Job& record = entry->record;
  record.set_state(v1::JOB_STATE_QUEUED);
  record.set_directory(printable(spec.caller().directory()));
  *record.mutable_workload() = spec.workload();
  record.set_target(target_);
  record.set_created_unix_seconds(std::time(nullptr));

  const std::scoped_lock lock(mutex_);
  if (closed_) throw Error("the daemon is stopping; try again");
  if (queue_.size() >= kMostQueued) throw Error("{} jobs are waiting already", kMostQueued);
  store_.add_job(record);
  if (!queue_.empty()) {
    entry->events.emplace_back().set_note(fmt::format(
        "waiting for job {}, since only one can measure at a time", queue_.back()->record.id()));
  }
  queue_.push_back(entry);
  changed_.notify_all();
  return record.id();
}

void JobQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
    const std::shared_ptr<Entry> entry = queue_.front();
    entry->record.set_state(v1::JOB_STATE_RUNNING);
    lock.unlock();
    run(*entry);
    lock.lock();
    finish(entry);
  }
}

void JobQueue::run(Entry& entry) {
  const auto emit = [&](const v1::JobEvent& event) {
    const std::scoped_lock lock(mutex_);
    (event.has_progress() ? entry.progress : entry.events.emplace_back()) = event;
    changed_.notify_all();
  };
  // Only this thread writes a running job's record, so it may read it with no lock.
  v1::Job record = entry.record;
  spdlog::info("job {} starts in {}", record.id(), record.directory());
  JobContext job{.id = record.id(),
                 .spec = entry.spec,
                 .record = record,
                 .target = target_,
                 .scratch = scratch_,
                 .store = store_,
                 .exchange = exchange_,
                 .stop = entry.stop.get_token(),
                 .emit = emit};
  run_job(job);
  const std::scoped_lock lock(mutex_);
  entry.record = std::move(record);
}

void JobQueue::finish(const std::shared_ptr<Entry>& entry) {
  try {
    store_.update_job(entry->record);
  } catch (const std::exception& failure) {
    entry->events.emplace_back().set_warning(
        fmt::format("the result could not be stored: {}", failure.what()));
  }
  entry->spec.Clear();
  entry->events.push_back(finished_event(entry->record));
  last_finished_ = entry;
  std::erase(queue_, last_finished_);
  changed_.notify_all();
}

std::shared_ptr<JobQueue::Entry> JobQueue::find(std::int64_t id) const {
  if (last_finished_ && last_finished_->record.id() == id) return last_finished_;
  const auto found =
      std::ranges::find_if(queue_, [id](const auto& entry) { return entry->record.id() == id; });
  return found == queue_.end() ? nullptr : *found;
}

bool JobQueue::watch(std::int64_t id, const std::function<void(const v1::JobEvent&)>& deliver,
                     const std::function<bool()>& wanted) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = find(id);
  if (!entry) {
    lock.unlock();
    const std::optional<v1::Job> stored = store_.find_job(id);
    if (stored) deliver(finished_event(*stored));
    return stored.has_value();
  }
  std::size_t delivered = 0;
  double progress_delivered = 0;
  const auto has_news = [&] {
    return delivered < entry->events.size() ||
           entry->progress.progress().elapsed_seconds() != progress_delivered;
  };
  while (wanted()) {
    if (!changed_.wait_for(lock, kWatcherCheck, has_news)) continue;
    const v1::JobEvent event =
        delivered < entry->events.size() ? entry->events[delivered++] : entry->progress;
    if (event.has_progress()) progress_delivered = event.progress().elapsed_seconds();
    lock.unlock();
    deliver(event);
    if (event.has_finished()) break;
    lock.lock();
  }
  return true;
}

bool JobQueue::cancel(std::int64_t id) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = find(id);
  if (!entry) return store_.find_job(id).has_value();
  entry->stop.request_stop();
  if (entry->record.state() == v1::JOB_STATE_QUEUED) {
    entry->record.set_state(v1::JOB_STATE_CANCELLED);
    finish(entry);
  }
  return true;
}

void JobQueue::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  for (const auto& entry : queue_) entry->stop.request_stop();
  changed_.wait(lock, [this] { return queue_.empty(); });
}

std::vector<v1::Job> JobQueue::active_jobs() {
  const std::scoped_lock lock(mutex_);
  std::vector<v1::Job> jobs;
  jobs.reserve(queue_.size());
  for (const auto& entry : queue_) jobs.push_back(entry->record);
  return jobs;
}

}  // namespace truecost
