#include "support/side_by_side.h"

#include <gmock/gmock.h>

#include <atomic>
#include <barrier>
#include <set>
#include <thread>

#include "support/error.h"

namespace truecost {
namespace {

TEST(SideBySide, UsesAsManyThreadsAsAskedAndEndsThem) {
  constexpr std::size_t kWidth = 5;
  static std::atomic<std::size_t> ended = 0;
  struct CountsItsEnd {
    ~CountsItsEnd() { ++ended; }
  };
  std::barrier all_running(kWidth);
  std::vector<std::thread::id> threads(4 * kWidth);
  run_side_by_side(threads.size(), kWidth, [&](std::size_t index) {
    thread_local const CountsItsEnd this_thread;
    threads[index] = std::this_thread::get_id();
    all_running.arrive_and_wait();
  });
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), kWidth);
  EXPECT_EQ(ended.exchange(0), kWidth);
}

TEST(SideBySide, AnExceptionReachesTheCaller) {
  const auto fail_from_three = [](std::size_t index) {
    if (index >= 3) throw Error("failed at {}", index);
  };
  EXPECT_THAT([&] { run_side_by_side(8, 2, fail_from_three); },
              testing::ThrowsMessage<Error>(testing::StrEq("failed at 3")));
}

}  // namespace
}  // namespace truecost
