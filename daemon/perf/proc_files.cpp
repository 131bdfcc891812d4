// The formats are those of proc(5).
#include "daemon/perf/proc_files.h"

#include <fmt/format.h>

#include <unistd.h>

#include <charconv>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace truecost {
namespace {

/// The thread's own file, where /proc/ID/stat would sum over all threads of its process.
std::ifstream proc_file(pid_t thread, const char* name) {
  return std::ifstream(fmt::format("/proc/{0}/task/{0}/{1}", thread, name));
}

std::optional<std::int64_t> status_number(pid_t thread, std::string_view label) {
  std::ifstream status = proc_file(thread, "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(label)) return std::stoll(line.substr(label.size()));
  }
  return std::nullopt;
}

}  // namespace

pid_t process_of(pid_t thread) {
  return static_cast<pid_t>(status_number(thread, "Tgid:").value_or(thread));
}

std::int64_t voluntary_switches_of(pid_t thread) {
  return status_number(thread, "voluntary_ctxt_switches:").value_or(0);
}

std::optional<StopPlace> stop_place_of(pid_t thread) {
  // The call's number and arguments, or -1; then the stack pointer and the program counter.
  std::ifstream call = proc_file(thread, "syscall");
  std::string text;
  std::getline(call, text);
  const std::size_t last = text.rfind(" 0x");
  if (last == std::string::npos) return std::nullopt;
  return StopPlace{.address = std::stoull(text.substr(last), nullptr, 16),
                   .in_system_call = !text.starts_with('-')};
}

bool is_runnable(pid_t thread) {
  std::ifstream stat = proc_file(thread, "stat");
  std::string text;
  std::getline(stat, text, '\0');
  // The state follows the name, which may hold any character.
  const std::size_t name_end = text.rfind(')');
  return name_end != std::string::npos && text.substr(name_end).starts_with(") R");
}

std::optional<CpuUse> cpu_use_of(pid_t thread) {
  std::int64_t time = 0;
  std::int64_t waited = 0;
  std::int64_t turns = 0;
  proc_file(thread, "schedstat") >> time >> waited >> turns;
  if (turns == 0) return std::nullopt;
  return CpuUse{.time = std::chrono::nanoseconds(time), .turns = turns};
}

std::chrono::nanoseconds cpu_time_below(pid_t ancestor) {
  constexpr int kFieldsBeforeChildrensTimes = 11;
  std::multimap<pid_t, pid_t> children;
  std::map<pid_t, std::int64_t> ticks_of_waited_for;
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.filename();
    pid_t id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id);
    std::string text;
    if (id == 0 || !std::getline(std::ifstream(entry / "stat"), text, '\0')) continue;
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    std::string skipped;
    pid_t parent = 0;
    std::int64_t user = 0;
    std::int64_t system = 0;
    fields >> skipped >> parent;
    for (int field = 0; field < kFieldsBeforeChildrensTimes; ++field) fields >> skipped;
    fields >> user >> system;
    children.emplace(parent, id);
    ticks_of_waited_for[id] = user + system;
  }
  const std::chrono::nanoseconds tick(std::nano::den / ::sysconf(_SC_CLK_TCK));
  std::chrono::nanoseconds sum{};
  for (std::vector<pid_t> due = {ancestor}; !due.empty();) {
    const pid_t id = due.back();
    due.pop_back();
    sum += ticks_of_waited_for[id] * tick;
    clockid_t clock = 0;
    timespec own{};
    if (id != ancestor && ::clock_getcpuclockid(id, &clock) == 0) ::clock_gettime(clock, &own);
    sum += std::chrono::seconds(own.tv_sec) + std::chrono::nanoseconds(own.tv_nsec);
    for (auto [child, end] = children.equal_range(id); child != end; ++child)
      due.push_back(child->second);
  }
  return sum;
}

std::vector<std::pair<CodeMapping, std::string>> code_mappings_of(pid_t thread) {
  std::vector<std::pair<CodeMapping, std::string>> all;
  std::ifstream maps = proc_file(thread, "maps");
  for (std::string line; std::getline(maps, line);) {
    // ADDRESS-END rwxp OFFSET DEVICE INODE PATH
    if (line.at(line.find(' ') + 3) != 'x') continue;
    auto& [mapping, path] = all.emplace_back();
    std::istringstream fields(line);
    std::uint64_t end = 0;
    char dash = 0;
    std::string skipped;
    fields >> std::hex >> mapping.address >> dash >> end >> skipped >> mapping.file_offset >>
        skipped >> std::dec >> mapping.inode >> std::ws;
    mapping.size = end - mapping.address;
    std::getline(fields, path);
  }
  return all;
}

}  // namespace truecost
