// What a running job has to work with, and how it tells of its progress.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

#include "daemon/build/compile_exchange.h"
#include "daemon/build/watched_files.h"
#include "daemon/nodes/node.h"
#include "daemon/store/secrets.h"
#include "daemon/store/store.h"
#include "models/records/job.h"

namespace truecost {

/// Unwinds a job that was asked to stop.
struct Cancelled {};

inline constexpr const char* kWhyUntraced =
    "uses a program such as sudo, or this system does not let files be traced";

struct JobContext {
  std::int64_t id = 0;
  JobSpec spec;
  Job& record;
  Locations locations;
  /// The job's own; removed when it ends.
  std::filesystem::path scratch;
  Store& store;
  CompileExchange& exchange;
  std::stop_token stop;
  std::function<void(const JobEvent&)> emit;
  Secrets secrets{spec.caller, spec.workload};
  Nodes nodes;
  WatchedFiles watched;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// Before it was resumed.
  Seconds spent{};
  Seconds spent_building{};
  Progress progress;
  /// A sweep shows only the functions whose symbols start with this.
  std::string symbol_prefix;

  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - started; }
  [[nodiscard]] Seconds budget() const { return Seconds(spec.budget_seconds); }
  [[nodiscard]] Seconds time_left() const { return budget() - elapsed(); }
  [[nodiscard]] const std::string& target() const { return record.target; }
  [[nodiscard]] Node& first_node() const { return *nodes.front(); }
  [[nodiscard]] Surroundings node_surroundings() const;
  /// Throws Error on a full disk, where a failure says nothing of a candidate.
  void require_free_space() const;

  void note(const std::string& text) const;
  void warn(const std::string& text) const;
  void begin_phase(const std::string& phase);
  /// Reports progress, between commands only, so that no client wakes during a measurement.
  /// Throws Cancelled or FileChanged.
  void checkpoint();
};

/// The last lines that a failed command printed, quoted, for the end of a message.
std::string output_tail(const Completion& completion);
/// A compiler that crashes names the cause first, and then fills pages.
Completion without_stack_dump(Completion build);

}  // namespace truecost
