#include "support/spawn.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "support/descriptor.h"

namespace truecost {
namespace {

int status_of(pid_t child) {
  int status = 0;
  EXPECT_EQ(::waitpid(child, &status, 0), child);
  return status;
}

std::string output_of(const std::vector<std::string>& words, SpawnOptions options) {
  const Descriptor output(::memfd_create("output", MFD_CLOEXEC));
  options.streams[1] = output.get();
  status_of(spawn(c_strings(words).data(), options).pid);
  std::string text(4096, '\0');
  text.resize(::pread(output.get(), text.data(), text.size(), 0));
  return text;
}

TEST(Spawn, GivesTheEnvironmentFolderAndLimitAskedFor) {
  const std::array<const char*, 2> environment = {"WORD=hello"};
  EXPECT_EQ(output_of({"sh", "-c", "echo $WORD ${HOME-none}; pwd; ulimit -t"},
                      {.environment = environment.data(), .directory = "/", .cpu_seconds = 7}),
            "hello none\n/\n7\n");
}

TEST(Spawn, ClosesOtherDescriptorsOnlyWhenAsked) {
  const Descriptor inherited(::open("/dev/null", O_RDONLY));
  const std::vector<std::string> look = {"readlink", fmt::format("/dev/fd/{}", inherited.get())};
  EXPECT_EQ(output_of(look, {}), "/dev/null\n");
  EXPECT_EQ(output_of(look, {.close_other_descriptors = true}), "");
}

TEST(Spawn, ResetsSignalsOnlyWhenAsked) {
  const std::vector<std::string> count_clear = {"grep", "-cE", "^Sig(Blk|Ign):.*0000$",
                                                "/proc/self/status"};
  const auto action = std::signal(SIGUSR1, SIG_IGN);
  std::jthread([&] {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    EXPECT_EQ(output_of(count_clear, {}), "0\n");
    EXPECT_EQ(output_of(count_clear, {.reset_signals = true}), "2\n");
  }).join();
  std::signal(SIGUSR1, action);
}

TEST(Spawn, LeadsAGroupOrASession) {
  const std::vector<std::string> leads = {"awk", "{ print $1 == $5, $1 == $6 }", "/proc/self/stat"};
  EXPECT_EQ(output_of(leads, {}), "0 0\n");
  EXPECT_EQ(output_of(leads, {.leads = Leads::kGroup}), "1 0\n");
  EXPECT_EQ(output_of(leads, {.leads = Leads::kSession}), "1 1\n");
}

TEST(Spawn, EndsWithItsCaller) {
  Spawned child;
  std::jthread([&] {
    child = spawn(c_strings({"sleep", "100"}).data(), {.ends_with_caller = true});
  }).join();
  EXPECT_EQ(status_of(child.pid), W_EXITCODE(0, SIGTERM));
}

TEST(Spawn, SaysWhyAProgramDidNotStart) {
  const Spawned child = spawn(c_strings({"/no/such/program"}).data(), {});
  EXPECT_EQ(child.error, ENOENT);
  EXPECT_EQ(status_of(child.pid), W_EXITCODE(kCannotExecute, 0));
}

}  // namespace
}  // namespace truecost
