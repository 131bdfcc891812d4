// Follows a job. One thread reads its events; the main one takes signals and keeps the clock going.
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <iostream>
#include <thread>

#include "client/cli/caller.h"
#include "client/cli/commands.h"
#include "client/cli/daemon_client.h"
#include "client/cli/progress_display.h"
#include "client/report/job_json.h"
#include "client/report/sections.h"
#include "models/error.h"

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

/// How the reading thread wakes the main one. By default this signal does nothing.
constexpr int kWakeUp = SIGURG;
/// `timeout` and terminals can deliver one interruption twice.
constexpr std::chrono::seconds kSameInterruption{1};

v1::Caller to_message(const Surroundings& own) {
  v1::Caller caller;
  caller.set_directory(own.directory);
  for (const std::string& entry : own.environment) caller.add_environment(entry);
  for (const unsigned cpu : own.cpus) caller.add_cpus(cpu);
  caller.set_umask(own.umask);
  caller.set_stack_limit(own.stack_limit.value_or(0));
  return caller;
}

unsigned terminal_columns() {
  constexpr unsigned kUsualColumns = 80;
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  if (kind != nullptr && std::string_view(kind) == "dumb") return 0;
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
  v1::Job job;
  bool interrupted = false;
};

Followed follow(const DaemonClient& daemon, std::int64_t job, const sigset_t& signals,
                const char* cancelling) {
  ProgressDisplay display(std::cerr, terminal_columns);
  std::packaged_task<v1::Job()> watch(
      [&] { return daemon.watch(job, [&](const v1::JobEvent& event) { display.show(event); }); });
  std::future<v1::Job> ended = watch.get_future();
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
      display.say(cancelling);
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

}  // namespace

int run_job(v1::JobSpec spec, bool json) {
  *spec.mutable_caller() = to_message(own_surroundings());
  const sigset_t signals = hold_signals();
  const DaemonClient daemon = DaemonClient::started(Locations::from_environment());
  const auto [job, interrupted] = follow(
      daemon, daemon.submit(spec), signals,
      spec.has_calibrate()
          ? "Cancelling. The same command will go on from here."
          : "Cancelling, and restoring the build tree. Ctrl-C again leaves that to truecostd.");

  if (job.state() == v1::JOB_STATE_DONE) {
    std::cout << (json ? result_json(job) : to_text(result_of(job)));
    return interrupted ? kExitInterrupted : 0;
  }
  const std::string why =
      job.error().empty() ? fmt::format("job {} was cancelled", job.id()) : job.error();
  if (!interrupted) throw Error("{}", why);
  std::cerr << "truecost: " << why << '\n';
  return kExitInterrupted;
}

}  // namespace truecost
