#include "daemon/perf/server_run.h"

#include <algorithm>
#include <future>
#include <thread>

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds kLongestStart{120};
constexpr std::chrono::milliseconds kShortestPause{5};
constexpr std::size_t kKeptLog = std::size_t{1} << 20;

bool has_ended(const std::future<Completion>& server, Clock::duration patience = {}) {
  return server.wait_for(patience) == std::future_status::ready;
}

/// The last try of the command.
Completion wait_until_ready(const Command& load, const std::string& text,
                            const std::future<Completion>& server, const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  const Seconds limit =
      load.time_limit > Seconds() ? std::min(load.time_limit, kLongestStart) : kLongestStart;
  for (;;) {
    Completion probe = run_command({.text = text,
                                    .surroundings = load.surroundings,
                                    .time_limit = limit,
                                    .kept_output = kKeptLog},
                                   stop);
    const Clock::duration waited = Clock::now() - start;
    if (probe.succeeded() || stop.stop_requested() || waited > limit ||
        has_ended(server, kShortestPause + (waited / 20)))
      return probe;
  }
}

/// A server's own files, such as its data and its log, change in every run.
std::optional<FileUses> joined(std::optional<FileUses> load, std::optional<FileUses> server) {
  if (!load || !server) return std::nullopt;
  load->read.merge(server->read);
  load->written.merge(server->written);
  load->touched.merge(server->touched);
  load->changed_by_others.merge(server->changed_by_others);
  std::erase_if(load->changed_by_others, [&](const auto& file) { return load->wrote(file); });
  load->lacked_rights |= server->lacked_rights;
  return load;
}

}  // namespace

Command server_command(const Command& load, const ServerCommands& server) {
  return {.text = '(' + server.start + "\n) && exec sleep 2147483647",
          .surroundings = load.surroundings,
          .kept_output = kKeptLog,
          .trace_files = load.trace_files};
}

Measurement run_under_load(const Command& load, const ServerCommands& server, const ServerRun& run,
                           const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  std::packaged_task<Completion(const std::stop_token&)> serve(run.serve);
  std::future<Completion> ended = serve.get_future();
  // It stops the server however we leave.
  std::jthread keeper(std::move(serve));

  Measurement result{.completion = wait_until_ready(load, server.ready, ended, stop)};
  const bool was_ready = result.completion.succeeded() && !has_ended(ended);
  if (was_ready) {
    run.before_load();
    result.completion = run_command(load, stop);
    run.after_load();
    // A crash that made the load fail may take a moment to be seen.
    if (!result.completion.succeeded()) has_ended(ended, std::chrono::milliseconds(100));
  }
  keeper.request_stop();
  Completion own = ended.get();
  if (own.ending != Ending::kCancelled) {
    result.server_fault = was_ready ? "during the load" : "before it was ready";
    result.completion = std::move(own);
  } else if (was_ready) {
    result.completion.peak_bytes = own.peak_bytes;
    result.completion.files = joined(std::move(result.completion.files), std::move(own.files));
  } else {
    result.server_fault = "before it was ready";
    result.completion.ending = Ending::kTimedOut;
    result.completion.standard_error = own.standard_error + result.completion.standard_error;
  }
  result.completion.wall = Clock::now() - start;
  return result;
}

}  // namespace truecost
