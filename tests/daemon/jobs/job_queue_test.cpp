#include "daemon/jobs/job_queue.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <latch>

#include "support/error.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

/// Its jobs wait to be cancelled if their run command says so, and else find nothing.
class JobQueueTest : public testing::Test {
 protected:
  [[nodiscard]] JobSpec spec(const std::string& run) const {
    return {.caller = {.directory = folder_.path(), .environment = {"KEY=very-secret"}},
            .workload = {"make", {{run, 1}}},
            .budget_seconds = 1,
            .tune = TuneSpec()};
  }

  Job end_of(std::int64_t id) {
    Job finished;
    queue_.watch(
        id, [&](const JobEvent& event) { finished = event.finished.value_or(finished); },
        [] { return true; });
    return finished;
  }

  void work(JobContext& job) {
    commands_.push_back(job.spec.workload.runs[0].command);
    if (commands_.back() == "wait") {
      std::latch stopped(1);
      const std::stop_callback wake(job.stop, [&] { stopped.count_down(); });
      waiting_.set_value();
      stopped.wait();
      job.record.state = JobState::kCancelled;
      return;
    }
    job.record.state = JobState::kDone;
    job.record.tune.emplace();
  }

  ScratchFolder folder_;
  Store store_{folder_.path() / "truecost.db"};
  CompileExchange exchange_;
  std::vector<std::string> commands_;
  std::promise<void> waiting_;
  JobQueue queue_{store_, exchange_, {}, [this](JobContext& job, const auto&) { work(job); }};
};

TEST_F(JobQueueTest, RunsOneAtATimeAndDropsWhatIsCancelledInTheQueue) {
  const std::int64_t first = queue_.submit(spec("wait"));
  const std::int64_t second = queue_.submit(spec("dropped"));
  const std::int64_t third = queue_.submit(spec("last"));
  waiting_.get_future().wait();
  EXPECT_EQ(queue_.active_jobs().size(), 3U);
  queue_.cancel(second);
  queue_.cancel(first);
  EXPECT_EQ(end_of(third).state, JobState::kDone);
  EXPECT_EQ(store_.job(second).state, JobState::kCancelled);
  EXPECT_THAT(commands_, testing::ElementsAre("wait", "last"));
}

TEST_F(JobQueueTest, ResumesWithTheSecretsThatItDidNotStore) {
  const std::int64_t first = queue_.submit(spec("wait"));
  const std::int64_t second = queue_.submit(spec("./a very-secret"));
  waiting_.get_future().wait();
  EXPECT_THROW(queue_.resume(first, {}, 0), NotNow);
  queue_.cancel(second);
  queue_.cancel(first);
  EXPECT_EQ(store_.job(second).workload.runs[0].command, "./a [hidden $KEY]");
  EXPECT_THROW(queue_.resume(second, {}, 0), Error);
  queue_.resume(second, spec("").caller, 0);
  EXPECT_TRUE(end_of(second).has_result());
  EXPECT_EQ(commands_.back(), "./a very-secret");
  EXPECT_THROW(queue_.resume(second, spec("").caller, 0), NotNow);
}

TEST_F(JobQueueTest, RefusesABadSpecAndAllOnceItIsClosed) {
  EXPECT_THROW(queue_.submit(spec("")), Error);
  queue_.close();
  EXPECT_THROW(queue_.submit(spec("./a")), NotNow);
  EXPECT_TRUE(store_.jobs_after(0, 1).empty());
}

}  // namespace
}  // namespace truecost
