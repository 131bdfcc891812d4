#include "support/process/held_command.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

/// After a small write we look away for this long, or each line printed would wake us.
constexpr int kOutputRestMilliseconds = 4;
constexpr int kForever = -1;

Descriptor open_input(std::string_view text) {
  if (text.empty()) return {::open("/dev/null", O_RDONLY | O_CLOEXEC), "opening /dev/null"};
  Descriptor file(::memfd_create("input", MFD_CLOEXEC), "memfd_create");
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written =
        ::pwrite(file.get(), &text[done], text.size() - done, static_cast<off_t>(done));
    if (written < 0) throw Error("cannot hold a command's input: {}", describe_errno());
    done += written;
  }
  return file;
}

int poll_timeout(Seconds left) {
  constexpr double kLongestMilliseconds = 1e9;
  return static_cast<int>(std::min(std::ceil(left.count() * 1e3), kLongestMilliseconds));
}

}  // namespace

HeldCommand::HeldCommand(const Command& command, Ptraced ptraced)
    : time_limit_(command.time_limit),
      output_(command.kept_output),
      errors_(command.kept_output),
      supervisor_(
          command,
          {open_input(command.standard_input).get(), output_.write_end(), errors_.write_end()},
          ptraced) {}

bool HeldCommand::attend(const Watch& watch) {
  // The pipes come last, so that a shorter count leaves them out.
  std::vector<pollfd> events = {{supervisor_.descriptor(), POLLIN},
                                {supervisor_.file_calls(), POLLIN}};
  for (const int descriptor : watch.descriptors) events.push_back({descriptor, POLLIN});
  const std::size_t without_pipes = events.size();
  events.push_back({output_.read_end(), POLLIN});
  events.push_back({errors_.read_end(), POLLIN});

  const Clock::time_point start = Clock::now();
  bool timed_out = false;
  bool resting = false;
  while (events.front().revents == 0) {
    int timeout = kForever;
    if (time_limit_ > Seconds::zero() && !timed_out) {
      const Seconds left = time_limit_ - (Clock::now() - start);
      timed_out = left <= Seconds::zero();
      if (timed_out) {
        supervisor_.interrupt();
      } else {
        timeout = poll_timeout(left);
      }
    }
    if (resting) timeout = kOutputRestMilliseconds;
    ::poll(events.data(), resting ? without_pipes : events.size(), timeout);

    if ((events[1].revents & POLLIN) != 0)
      pass_file_call(supervisor_.file_calls(), std::bind_front(&FileTracer::see, &tracer_));
    const auto pipes = events.end() - 2;
    if (std::any_of(events.begin() + 2, pipes, [](pollfd event) { return event.revents != 0; })) {
      watch.on_readable();
    }
    if (resting) {
      resting = false;
    } else if (pipes[0].revents != 0 || pipes[1].revents != 0) {
      const bool output_is_busy = output_.drain();
      resting = !errors_.drain() && !output_is_busy;
    }
  }
  return timed_out;
}

Completion HeldCommand::run(const std::stop_token& stop, const Watch& watch) {
  const std::stop_callback on_stop(stop, [this] { supervisor_.interrupt(); });
  supervisor_.release();
  const bool timed_out = attend(watch);
  const Supervisor::Report report = supervisor_.report();

  Completion completion{.standard_output = output_.take(),
                        .standard_error = errors_.take(),
                        .wall = report.wall,
                        .cpu_time = report.cpu_time,
                        .peak_bytes = report.peak_bytes,
                        .files = tracer_.finish()};
  if (report.interrupted) {
    completion.ending =
        timed_out && !stop.stop_requested() ? Ending::kTimedOut : Ending::kCancelled;
  } else if (WIFSIGNALED(report.status)) {
    completion.ending = Ending::kSignalled;
    completion.code = WTERMSIG(report.status);
  } else {
    completion.code = WEXITSTATUS(report.status);
  }
  return completion;
}

}  // namespace truecost
