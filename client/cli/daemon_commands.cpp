// status, jobs, cancel, stop, backup and prune. Only the last starts a daemon.
#include <fmt/ranges.h>

#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <iostream>

#include "client/cli/build_status.h"
#include "client/cli/commands.h"
#include "client/cli/report/document.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"
#include "client/connection/daemon_client.h"
#include "client/connection/relay_files.h"
#include "daemon/store/store_reader.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/target.h"

namespace truecost {
namespace {

/// A cancelled job builds its tree once more.
constexpr std::chrono::minutes kTimeToStop{10};

struct RunningDaemon {
  DaemonClient client;
  DaemonStatus status;

  [[nodiscard]] bool is_active(std::int64_t id) const {
    return std::ranges::count(status.active_jobs, id, &Job::id) > 0;
  }
};

std::optional<RunningDaemon> find_daemon() {
  const auto client = DaemonClient::if_running(Locations::from_environment());
  const auto status = client ? client->status() : std::nullopt;
  if (!status) return std::nullopt;
  return RunningDaemon{*client, *status};
}

std::string targets_in(const DaemonStatus& status) {
  return status.targets.empty() ? "none" : fmt::to_string(fmt::join(status.targets, ", "));
}

/// Returns the exit status.
int show_shared_status() {
  try {
    const std::optional<DaemonClient> server = DaemonClient::shared();
    const auto status = server ? server->status() : std::nullopt;
    if (!status) return 0;
    std::cout << to_text(
                     {Paragraph{fmt::format("Builds take their plans from the shared truecostd {}.",
                                            status->version)},
                      Table{"<<",
                            {},
                            {{"targets with plans", targets_in(*status)},
                             {"builds here ask for", chosen_target()},
                             {"tuned functions", std::to_string(status->served_functions)}}}})
              << '\n';
    return 0;
  } catch (const Error& failure) {
    std::cerr << "truecost: " << failure.what() << '\n';
    return kExitFailure;
  }
}

}  // namespace

int show_status() {
  const int exit_status = show_shared_status();
  const std::optional<RunningDaemon> daemon = find_daemon();
  if (!daemon) {
    std::cout << "truecostd is not running; it starts when it is needed.\n"
              << to_text({Table{
                     "<<", {}, {{"database", Locations::from_environment().database().string()}}}})
              << build_status(Locations::from_environment());
    return exit_status;
  }
  const DaemonStatus& status = daemon->status;
  std::cout << fmt::format(
                   "truecostd {} is running as process {}{}.\n", status.version, status.pid,
                   status.port == 0 ? "" : fmt::format(", and listens on port {}", status.port))
            << to_text({Table{"<<",
                              {},
                              {{"target", status.target},
                               {"targets with plans", targets_in(status)},
                               {"database", status.database},
                               {"active jobs", std::to_string(status.active_jobs.size())},
                               {"finished jobs", std::to_string(status.finished_jobs)},
                               {"tuned functions", std::to_string(status.served_functions)},
                               {"compiles redone bare", std::to_string(status.failed_compiles)}}}});
  if (!status.active_jobs.empty()) {
    std::cout << '\n' << to_text({job_table(status.active_jobs)});
  }
  std::cout << build_status(Locations::from_environment());
  return exit_status;
}

int list_jobs() {
  const std::filesystem::path database = Locations::from_environment().database();
  std::vector<Job> jobs;
  if (std::filesystem::exists(database)) jobs = StoreReader(database).jobs();
  std::cout << (jobs.empty() ? "No jobs yet; `truecost tune` starts one.\n"
                             : to_text({job_table(jobs)}));
  return 0;
}

int cancel_job(std::int64_t job) {
  const std::optional<RunningDaemon> daemon = find_daemon();
  if (!daemon || !daemon->is_active(job)) {
    throw Error("job {} is not queued or running; see `truecost jobs`", job);
  }
  daemon->client.cancel(job);
  const Job ended = daemon->client.watch(job, [](const JobEvent&) {});
  std::cout << fmt::format("Job {}: {}.\n", job, state_name(ended));
  return 0;
}

int stop_daemon() {
  if (RelayFiles::stop_all(Locations::from_environment()) > 0)
    std::cout << "The relay to the shared daemon is stopping.\n";
  std::optional<RunningDaemon> daemon = find_daemon();
  if (!daemon) {
    std::cout << "truecostd is not running.\n";
    return 0;
  }
  const Descriptor process(static_cast<int>(::syscall(SYS_pidfd_open, daemon->status.pid, 0)));
  if (!daemon->status.active_jobs.empty()) {
    std::cerr << "Cancelling its jobs, and restoring their build trees.\n";
  }
  const int pid = daemon->status.pid;
  daemon->client.shut_down();
  // The daemon would wait for our connection.
  daemon.reset();
  pollfd exit{.fd = process.get(), .events = POLLIN};
  if (process && ::poll(&exit, 1, std::chrono::milliseconds(kTimeToStop).count()) == 0) {
    throw Error("truecostd (process {}) is still running after {} minutes; see {}", pid,
                kTimeToStop.count(), Locations::from_environment().log().string());
  }
  std::cout << "truecostd has stopped.\n";
  return 0;
}

int back_up(const std::filesystem::path& file) {
  StoreReader(Locations::from_environment().database()).copy_to(file);
  std::cout << to_text({Paragraph{fmt::format("The store is backed up in {}.", file.string())}});
  return 0;
}

int prune_samples(unsigned days) {
  const std::uint64_t removed = DaemonClient::started(Locations::from_environment()).prune(days);
  std::cout << fmt::format("Removed {}. Plans, models and results stay.\n",
                           format_count(removed, "sample"));
  return 0;
}

}  // namespace truecost
