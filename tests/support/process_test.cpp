#include "support/process/process.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <future>
#include <iterator>
#include <sstream>

#include "support/cpus.h"
#include "support/error.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Prints the ids of a child, of one in a session of its own, and of one that ignores SIGTERM.
constexpr std::string_view kStartThree =
    "sleep 1000 & echo $!; setsid sleep 1000 & echo $!; trap '' TERM; sleep 1000 & echo $!; ";

class Process : public testing::Test {
 protected:
  [[nodiscard]] Command command(std::string_view text) const {
    return {std::string(text), {folder_.path(), {"PATH=/usr/bin:/bin"}}};
  }
  [[nodiscard]] Completion run(std::string_view text) const {
    return run_command(command(text), {});
  }
  [[nodiscard]] const ScratchFolder& folder() const { return folder_; }

  static void expect_three_gone(const Completion& done) {
    std::istringstream printed(done.standard_output);
    const std::vector<pid_t> started(std::istream_iterator<pid_t>(printed), {});
    EXPECT_EQ(started.size(), 3);
    for (const pid_t pid : started) EXPECT_EQ(::kill(pid, 0), -1) << pid << " is still there";
  }

 private:
  ScratchFolder folder_;
};

TEST_F(Process, KeepsTheStreamsApartAndGivesTheStatus) {
  Command asked = command("cat; echo trouble >&2; exit 3");
  asked.standard_input = std::string(3 << 20, 'x');
  const Completion done = run_command(asked, {});
  EXPECT_TRUE(done.standard_output == asked.standard_input);
  EXPECT_EQ(done.standard_error, "trouble\n");
  EXPECT_EQ(done.describe_ending(), "exited with status 3");
  EXPECT_FALSE(done.succeeded());
  EXPECT_FALSE(done.crashed());
}

TEST_F(Process, RunsInTheCallersSurroundingsAndNotInOurs) {
  Command asked = command("pwd; umask; ulimit -s; echo $GREETING ${HOME-none}; nproc; cat");
  asked.surroundings.environment.emplace_back("GREETING=hello");
  asked.surroundings.umask = 027;
  asked.surroundings.stack_limit = 1 << 20;
  asked.surroundings.cpus = {allowed_cpus().front()};
  EXPECT_EQ(run_command(asked, {}).standard_output,
            folder().path().string() + "\n0027\n1024\nhello none\n1\n");
}

TEST_F(Process, ACrashShowsWhetherItHitTheShellOrItsCommand) {
  const Completion shell = run("ulimit -c 0; kill -SEGV $$");
  EXPECT_TRUE(shell.crashed());
  EXPECT_EQ(shell.describe_ending(), "was killed by SIGSEGV");
  const Completion child = run("ulimit -c 0; sh -c 'kill -ABRT $$'; exit $?");
  EXPECT_TRUE(child.crashed());
  EXPECT_EQ(child.describe_ending(), "exited with status 134 (SIGABRT)");
  EXPECT_FALSE(run("exit 255").crashed());
}

TEST_F(Process, NothingOutlivesACommandThatExits) {
  const Completion done = run(kStartThree);
  EXPECT_TRUE(done.succeeded());
  expect_three_gone(done);
}

TEST_F(Process, TheTimeLimitEndsAllThatTheCommandStarted) {
  Command asked = command(std::string(kStartThree) + "wait");
  asked.time_limit = Seconds(2);
  const Completion done = run_command(asked, {});
  EXPECT_EQ(done.ending, Ending::kTimedOut);
  expect_three_gone(done);
}

TEST_F(Process, TheTimeLimitHoldsAgainstEndlessOutput) {
  Command asked = command("yes");
  asked.time_limit = Seconds(0.05);
  EXPECT_EQ(run_command(asked, {}).ending, Ending::kTimedOut);
}

TEST_F(Process, CancellingEndsAllThatTheCommandStartedAndNoOtherCommand) {
  for (const char* name : {"ready", "go"}) {
    ASSERT_EQ(::mkfifo((folder().path() / name).c_str(), 0600), 0);
  }
  auto neighbour = std::async(std::launch::async, [&] { return run("cat go"); });
  std::stop_source stop;
  auto cancelled = std::async(std::launch::async, [&] {
    return run_command(command(std::string(kStartThree) + ": >ready; wait"), stop.get_token());
  });
  std::ifstream(folder().path() / "ready").get();
  stop.request_stop();
  const Completion done = cancelled.get();
  EXPECT_EQ(done.ending, Ending::kCancelled);
  expect_three_gone(done);

  folder().write("go", "still here");
  EXPECT_EQ(neighbour.get().standard_output, "still here");
}

TEST_F(Process, ACommandThatWasCancelledBeforehandNeverStarts) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(run_command(command("touch started"), stop.get_token()).ending, Ending::kCancelled);
  EXPECT_FALSE(std::filesystem::exists(folder().path() / "started"));
}

TEST_F(Process, OutputBeyondTheLimitStillTellsTwoRunsApart) {
  const auto end_of_output = [&](const char* last) {
    const std::string output =
        run(fmt::format("head -c {} /dev/zero; echo {}", kMaxOutputBytes, last)).standard_output;
    return output.substr(kMaxOutputBytes);
  };
  const std::string first = end_of_output("a");
  EXPECT_THAT(first, HasSubstr("2 more bytes"));
  EXPECT_NE(first, end_of_output("b"));
}

TEST_F(Process, AMissingFolderIsNamed) {
  Command asked = command("true");
  asked.surroundings.directory /= "gone";
  EXPECT_THAT([&] { run_command(asked, {}); }, ThrowsMessage<Error>(HasSubstr("/gone: No such")));
}

}  // namespace
}  // namespace truecost
