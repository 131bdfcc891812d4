#include "daemon/build/ahead_compiler.h"

#include <algorithm>
#include <utility>

#include "proto/marshal/marshal.h"
#include "support/cpus.h"
#include "support/files.h"
#include "support/locations.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBytesPerCompile = std::size_t{1} << 30;
constexpr std::uintmax_t kMostCachedBytes = std::uintmax_t{512} << 20;

}  // namespace

Command ahead_command(const UserBuild& builder, const CompileUnit& unit, const PluginPlan& request,
                      const fs::path& folder) {
  write_atomically(folder / "request", to_json(request));
  Command command{.text = "exec " + shell_word(program_folder() / "truecost-cc"),
                  .surroundings = builder.job_surroundings()};
  for (const std::string& word : unit.report().arguments) command.text += ' ' + shell_word(word);
  command.surroundings.directory = unit.report().directory;
  set_variable(command.surroundings, kJobAheadVariable, folder / "request");
  return command;
}

AheadCompiler::AheadCompiler(UserBuild& builder) : builder_(builder) {
  const std::vector<unsigned>& cpus = builder.setting().surroundings.cpus;
  width_ = std::clamp<std::size_t>(memory_bytes() / kBytesPerCompile, 1,
                                   (cpus.empty() ? allowed_cpus() : cpus).size());
}

std::vector<AheadCompiler::Task> AheadCompiler::tasks_for(const std::vector<Plan>& plans,
                                                          bool watched) const {
  std::vector<Task> tasks;
  for (std::size_t plan = 0; plan < plans.size(); ++plan) {
    for (const auto& [key, unit] : builder_.units()) {
      if (!unit.hot()) continue;
      tasks.push_back({.plan = plan,
                       .unit = &unit,
                       .request = builder_.ahead_request(unit, plans[plan], watched)});
    }
  }
  return tasks;
}

fs::path AheadCompiler::folder_of(std::size_t task) const {
  return builder_.setting().scratch / "ahead" / std::to_string(task);
}

void AheadCompiler::run_all(std::vector<Task>& tasks, Purpose purpose, Seconds time_limit,
                            const std::stop_token& stop) const {
  fs::remove_all(folder_of(0).parent_path());
  const auto run_one = [&](std::size_t index) {
    Task& task = tasks[index];
    const fs::path folder = folder_of(index);
    fs::create_directories(folder / "logs");
    Command command = ahead_command(builder_, *task.unit, task.request, folder);
    command.time_limit = time_limit;
    if (purpose == Purpose::kShiftedObjects)
      set_variable(command.surroundings, kJobShiftVariable, "1");
    if (purpose == Purpose::kPreview)
      set_variable(command.surroundings, kJobPreviewVariable, folder / "logs");
    task.done = run_command(command, stop);
  };
  run_side_by_side(tasks.size(), width_, run_one);
}

std::vector<std::optional<Completion>> AheadCompiler::compile(const std::vector<Plan>& plans,
                                                              bool watched, Seconds time_limit,
                                                              const std::stop_token& stop) {
  trim_cache();
  std::vector<Task> tasks = tasks_for(plans, watched);
  std::set<std::pair<const CompileUnit*, PluginPlan>> distinct;
  std::erase_if(
      tasks, [&](const Task& task) { return !distinct.emplace(task.unit, task.request).second; });
  run_all(tasks, Purpose::kObjects, time_limit, stop);
  std::vector<std::optional<Completion>> failures(plans.size());
  for (Task& task : tasks) {
    if (!task.done.succeeded()) failures[task.plan] = std::move(task.done);
  }
  return failures;
}

void AheadCompiler::compile_shifted(const std::vector<Plan>& plans, Seconds time_limit,
                                    const std::stop_token& stop) {
  std::vector<Task> tasks = tasks_for(plans, /*watched=*/false);
  run_all(tasks, Purpose::kShiftedObjects, time_limit, stop);
}

std::vector<std::optional<AheadCompiler::Logs>> AheadCompiler::preview(
    const std::vector<Plan>& plans, Seconds time_limit, const std::stop_token& stop) {
  std::vector<Task> tasks = tasks_for(plans, /*watched=*/true);
  run_all(tasks, Purpose::kPreview, time_limit, stop);
  std::vector<std::optional<Logs>> all(plans.size(), Logs());
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    std::optional<Logs>& logs = all[tasks[index].plan];
    if (!tasks[index].done.succeeded()) logs.reset();
    if (logs) (*logs)[tasks[index].unit] = read_logs(folder_of(index) / "logs");
  }
  return all;
}

void AheadCompiler::discard_objects() const { fs::remove_all(builder_.cache() / "objects"); }

void AheadCompiler::trim_cache() const {
  const fs::path objects = builder_.cache() / "objects";
  fs::create_directories(objects);
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(objects)) {
    newest_first.emplace(entry.last_write_time(), entry);
  }
  std::uintmax_t bytes = 0;
  for (const auto& [date, entry] : newest_first) {
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(entry)) {
      if (file.is_regular_file()) bytes += file.file_size();
    }
    if (bytes > kMostCachedBytes) fs::remove_all(entry);
  }
}

}  // namespace truecost
