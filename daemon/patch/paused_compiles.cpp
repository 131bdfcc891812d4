#include "daemon/patch/paused_compiles.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "daemon/build/ahead_compiler.h"
#include "proto/marshal/marshal.h"
#include "support/descriptor.h"
#include "support/files.h"
#include "support/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollingTime{5};
constexpr std::string_view kThinLto = "-flto=thin";

/// Empty when nothing listens there.
Descriptor connect_to(const fs::path& folder, const char* name) {
  // A socket's path is short, and a folder's need not be.
  const Descriptor place(::open(folder.c_str(), O_PATH | O_CLOEXEC), "open");
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", place.get(), name)
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor connection(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "socket");
  const bool connected =
      ::connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  return connected ? std::move(connection) : Descriptor();
}

}  // namespace

PausedCompiles::PausedCompiles(UserBuild& builder, const Plan& plan, fs::path folder,
                               std::size_t width)
    : plan_(plan), folder_(std::move(folder)), width_(width) {
  for (const auto& [key, unit] : builder.units()) {
    if (!unit.hot()) continue;
    if (uses_thin_lto(key)) {
      thin_units_.push_back(&unit);
      continue;
    }
    const fs::path own = folder_ / std::to_string(compiles_.size());
    Command command = ahead_command(builder, unit, builder.ahead_request(unit, plan, true), own);
    set_variable(command.surroundings, kJobPauseVariable, own);
    compiles_.push_back({.unit = &unit, .folder = own, .command = std::move(command)});
  }
  advance();
}

PausedCompiles::~PausedCompiles() {
  end_.request_stop();
  compiles_.clear();
  std::error_code already_gone;
  fs::remove_all(folder_, already_gone);
}

bool PausedCompiles::advance() {
  std::size_t running = 0;
  for (Compile& compile : compiles_) {
    if (fs::exists(compile.folder / kAllPaused)) continue;
    if (++running > width_) break;
    if (!compile.done.valid())
      compile.done = std::async(std::launch::async, run_command, compile.command, end_.get_token());
  }
  return running == 0;
}

void PausedCompiles::wait(Seconds time_limit, const std::stop_token& stop) {
  const auto until = Clock::now() + time_limit;
  for (; !failure_ && !advance(); std::this_thread::sleep_for(kPollingTime)) {
    if (stop.stop_requested()) return;
    if (Clock::now() > until) failure_ = "the budget is too short to compile the hot files again";
    for (Compile& compile : compiles_) {
      if (compile.done.valid() && compile.done.wait_for(Seconds()) == std::future_status::ready)
        failure_ =
            fmt::format("the {} of {} {}", compile.unit != nullptr ? "compile" : "link",
                        compile.unit != nullptr ? compile.unit->name() : compile.image.string(),
                        compile.done.get().describe_ending());
    }
  }
  if (failure_) {
    end_.request_stop();
    compiles_.clear();
  }
  for (Compile& compile : compiles_) {
    if (!std::exchange(compile.is_read, true)) read_sources(compile);
  }
}

bool PausedCompiles::add_links(const RecordedLinks& links) {
  if (thin_units_.empty()) return false;
  for (const fs::path& image : links.images()) {
    const fs::path own = folder_ / std::to_string(compiles_.size());
    compiles_.push_back(
        {.image = image, .folder = own, .command = links.pausing_command(image, own)});
  }
  return true;
}

const CompileUnit* PausedCompiles::unit_of(const UnitLog& module) const {
  const auto made_it = [&](const CompileUnit* unit) {
    return unit->has_source(fs::path(module.source).filename()) &&
           std::ranges::all_of(module.functions, [&](const FunctionLog& function) {
             return unit->has_code_of(
                 {.function = function.name, .fingerprint = function.fingerprint});
           });
  };
  const auto found = std::ranges::find_if(thin_units_, made_it);
  return found == thin_units_.end() ? nullptr : *found;
}

void PausedCompiles::read_sources(const Compile& compile) {
  for (const fs::path& folder : Paths(fs::directory_iterator(compile.folder), {})) {
    for (const UnitLog& log : read_logs(folder)) {
      const CompileUnit* unit = compile.unit != nullptr ? compile.unit : unit_of(log);
      if (unit == nullptr) continue;
      PausedSource& source = sources_.emplace_back(unit, folder, fs::path(log.source).filename());
      source.in_link = compile.unit == nullptr;
      if (source.in_link) source.images = {compile.image};
      for (const FunctionLog& function : log.functions) {
        source.functions[function.name].insert(function.inlined.begin(), function.inlined.end());
        if (function.shared) source.shared.insert(function.name);
      }
    }
  }
}

// Libtool, for one, compiles each source for an archive and again for a shared library.
void PausedCompiles::find_in(const Snapshot& build) {
  for (PausedSource& source : sources_) {
    const std::string stamp =
        fmt::format("{} {}", kPatchableStamp, source.folder.filename().string());
    for (const auto& [file, image] : build.images()) {
      if (image.comments().contains(stamp)) source.images.insert(file);
    }
  }
  std::erase_if(sources_, [](const PausedSource& source) { return source.images.empty(); });
}

bool uses_thin_lto(const CompileKey& compile) {
  return std::ranges::count(compile.codegen_flags, kThinLto) > 0;
}

std::optional<std::string> flag_against_patching(const CompileKey& compile) {
  // Both work on the code after the point at which a patch is cut out.
  const auto found = std::ranges::find_if(compile.codegen_flags, [](const std::string& flag) {
    return (flag.starts_with("-flto") && flag != kThinLto) || flag.starts_with("-fsanitize");
  });
  return found == compile.codegen_flags.end() ? std::nullopt : std::optional(*found);
}

PatchOutcome ask_for_patches(const PausedSource& source, Pause from, const PluginPlan& plan,
                             const fs::path& task, Seconds time_limit,
                             const std::stop_token& stop) {
  write_atomically(task / kPatchPlan, to_json(plan));
  const Descriptor connection = connect_to(source.folder, kPauseSockets.at(static_cast<int>(from)));
  if (!connection || ::send(connection.get(), task.c_str(), task.native().size(), MSG_NOSIGNAL) < 0)
    return PatchOutcome::kRefused;
  const std::stop_callback hang_up(stop, [&] { ::shutdown(connection.get(), SHUT_RDWR); });
  pollfd closed{.fd = connection.get(), .events = POLLIN};
  int events = 0;
  do {
    events = ::poll(&closed, 1, static_cast<int>(1000 * time_limit.count()));
  } while (events < 0 && errno == EINTR);
  if (events == 0) return PatchOutcome::kStalled;
  return fs::exists(task / kPatchesDone) ? PatchOutcome::kMade : PatchOutcome::kRefused;
}

}  // namespace truecost
