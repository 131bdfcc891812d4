// Follows a job. One thread reads its events; the main one takes signals and keeps the clock going.
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <iostream>
#include <thread>

#include "client/cli/caller.h"
#include "client/cli/commands.h"
#include "client/cli/committed_plan.h"
#include "client/cli/progress_display.h"
#include "client/cli/report/job_json.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"
#include "client/connection/daemon_client.h"
#include "support/error.h"

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

/// How the reading thread wakes the main one. By default this signal does nothing.
constexpr int kWakeUp = SIGURG;
/// `timeout` and terminals can deliver one interruption twice.
constexpr std::chrono::seconds kSameInterruption{1};

unsigned terminal_columns() {
  constexpr unsigned kUsualColumns = 80;
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  if (environment_variable("TERM") == "dumb") return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualColumns;
}

/// Before gRPC starts its threads, so that they inherit the mask.
sigset_t hold_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, kWakeUp}) sigaddset(&signals, signal);
  struct sigaction hang_up{};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  // Under nohup the job is meant to outlive its terminal.
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // Ctrl-C also ends a `tee` that we write to, and we must live to cancel the job.
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

struct Followed {
  Job job;
  bool interrupted = false;
};

Followed follow(const DaemonClient& daemon, std::int64_t job, const sigset_t& signals) {
  ProgressDisplay display(std::cerr, terminal_columns);
  std::packaged_task<Job()> watch(
      [&] { return daemon.watch(job, [&](const JobEvent& event) { display.show(event); }); });
  std::future<Job> ended = watch.get_future();
  const std::jthread reader([&] {
    watch();
    ::kill(::getpid(), kWakeUp);
  });

  std::optional<Clock::time_point> interrupted;
  while (ended.wait_for(std::chrono::seconds::zero()) != std::future_status::ready) {
    const timespec second{.tv_sec = 1};
    const int signal = ::sigtimedwait(&signals, nullptr, &second);
    if (signal < 0 || signal == kWakeUp) {
      display.tick();
    } else if (!interrupted) {
      interrupted = Clock::now();
      display.say(
          "Cancelling, and restoring any build tree. Ctrl-C again leaves that to truecostd.");
      try {
        daemon.cancel(job);
      } catch (const Error& failure) {
        display.say(failure.what());
      }
    } else if (Clock::now() - *interrupted > kSameInterruption) {
      std::cerr << '\n';
      std::_Exit(kExitInterrupted);
    }
  }
  return {ended.get(), interrupted.has_value()};
}

/// `spec` is null for a job that another command has started.
void show_result(const Job& job, bool json, const JobSpec* spec) {
  if (job.state == JobState::kDone) {
    std::cout << (json ? result_json(job) : to_text(result_of(job))) << std::flush;
    if (const auto plan = job.tune ? CommittedPlan::find() : std::nullopt) {
      plan->take_result(job, spec);
    } else if (job.tune && job.tune->accepted && !environment_variable(kServerVariable).empty()) {
      std::cerr << "Builds take their plans from TRUECOST_SERVER; `truecost publish` sends this "
                   "one there.\n";
    }
    return;
  }
  if (!job.error.empty()) throw Error("{}", job.error);
  throw Error("job {0} was {1}; `truecost resume {0}` goes on with it", job.id, state_name(job));
}

int queue_and_follow(const std::function<std::int64_t(const DaemonClient&)>& queue,
                     FollowOptions options, const JobSpec* spec = nullptr) {
  const sigset_t signals = hold_signals();
  const DaemonClient daemon = DaemonClient::started(Locations::from_environment());
  const std::int64_t id = queue(daemon);
  if (options.detach) {
    std::cout << (options.json ? fmt::format("{{\"job\": {}}}\n", id) : fmt::format("{}\n", id));
    std::cerr << fmt::format("Job {0} is queued; `truecost watch {0}` follows it{1}.\n", id,
                             spec != nullptr && spec->tune && CommittedPlan::find()
                                 ? ", and then writes the plan file"
                                 : "");
    return 0;
  }
  const auto [job, interrupted] = follow(daemon, id, signals);
  if (!interrupted) ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  try {
    show_result(job, options.json, interrupted ? nullptr : spec);
  } catch (const Error& failure) {
    if (!interrupted) throw;
    std::cerr << "truecost: " << failure.what() << '\n';
  }
  if (interrupted) return kExitInterrupted;
  return job.check && !job.check->passed ? kExitFailure : 0;
}

}  // namespace

int run_job(JobSpec spec, FollowOptions options) {
  spec.caller = own_surroundings();
  const std::optional<CommittedPlan> plan = spec.tune ? CommittedPlan::find() : std::nullopt;
  const auto submit = [&](const DaemonClient& daemon) {
    if (plan) plan->hand_to(daemon, spec);
    return daemon.submit(spec);
  };
  return queue_and_follow(submit, options, &spec);
}

int resume_job(std::int64_t job, double budget_seconds, FollowOptions options) {
  const Surroundings caller = own_surroundings();
  return queue_and_follow(
      [&](const DaemonClient& daemon) {
        daemon.resume(job, caller, budget_seconds);
        return job;
      },
      options);
}

int watch_job(std::int64_t job, bool json) {
  const DaemonClient daemon = DaemonClient::started(Locations::from_environment());
  const auto watched = [&] {
    ProgressDisplay display(std::cerr, terminal_columns);
    return daemon.watch(job, [&](const JobEvent& event) { display.show(event); });
  };
  show_result(watched(), json, nullptr);
  return 0;
}

}  // namespace truecost
