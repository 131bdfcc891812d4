#include "daemon/calibrate/workbench.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <sstream>

#include "daemon/build/compile_unit.h"
#include "proto/marshal/marshal.h"
#include "support/cpus.h"
#include "support/error.h"
#include "support/files.h"
#include "support/locations.h"
#include "support/side_by_side.h"

namespace truecost {

namespace fs = std::filesystem;

std::string compile_failure(const Completion& done) {
  return "the compiler " + done.describe_ending() + output_tail(without_stack_dump(done));
}

Workbench::Workbench(JobContext& job, bool counts_cycles)
    : job_(job), counts_cycles_(counts_cycles), cpus_(job.spec.caller.cpus) {
  if (cpus_.empty()) cpus_ = allowed_cpus();
  fs::path compiler = job.spec.calibrate->compiler;
  if (compiler.empty()) compiler = "clang-" TRUECOST_LLVM_MAJOR;
  if (compiler.has_parent_path()) compiler = job.spec.caller.directory / compiler;
  compiler_ = shell_word(compiler);

  auto defined = macros("");
  if (defined["__clang_major__"] != TRUECOST_LLVM_MAJOR) {
    throw Error("{} is not clang {}; name one with --compiler", compiler_, TRUECOST_LLVM_MAJOR);
  }
  llvm_version_ = fmt::format("{}.{}.{}", defined["__clang_major__"], defined["__clang_minor__"],
                              defined["__clang_patchlevel__"]);
  const Completion done = compile("-O2 -o timer " + shell_word(corpus_folder() / "timer.c"));
  end_if_due();
  if (!done.succeeded()) throw Error("{} cannot build a program{}", compiler_, output_tail(done));
}

Command Workbench::command_for(const std::string& text, const std::string& input) const {
  // Far longer than any step takes, so that a setting cannot use up the budget.
  constexpr Seconds kLongestStep{120};
  Command command{.text = text,
                  .surroundings = job_.spec.caller,
                  .time_limit = std::clamp(job_.time_left(), Seconds(0.01), kLongestStep),
                  .standard_input = input};
  command.surroundings.directory = job_.scratch;
  return command;
}

Completion Workbench::compile(const std::string& arguments) const {
  return run_command(command_for(fmt::format("{} {} -w", compiler_, arguments), ""), job_.stop);
}

void Workbench::end_if_due() {
  job_.checkpoint();
  if (job_.time_left() <= Seconds(0)) throw BudgetEnded();
}

std::map<std::string, std::string> Workbench::macros(const std::string& flags) {
  const Completion done = compile(flags + " -x c -dM -E -");
  end_if_due();
  if (!done.succeeded()) {
    throw Error("the compiler {} {}{}", compiler_, done.describe_ending(), output_tail(done));
  }
  std::map<std::string, std::string> defined;
  std::istringstream lines(done.standard_output);
  for (std::string define, name, value; lines >> define >> name && std::getline(lines, value);) {
    defined[name] = value.erase(0, 1);
  }
  return defined;
}

void Workbench::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  run_side_by_side(count, cores(), work);
  job_.require_free_space();
  end_if_due();
}

BuiltFile Workbench::build(const std::string& arguments, const PluginPlan& plan) {
  const std::string name = fmt::format("build-{}", builds_++);
  write_atomically(job_.scratch / (name + ".json"), to_json(plan));
  const Completion done =
      compile(fmt::format("{0} -fpass-plugin={1} -Xclang -load -Xclang {1} -mllvm "
                          "-truecost-plan={2}.json -mllvm -truecost-log={2}.log "
                          "-mllvm -truecost-verify -fno-crash-diagnostics -o {2}",
                          arguments, shell_word(plugin_path(std::stoi(llvm_version_))), name));
  if (!done.succeeded()) return {.failure = compile_failure(done)};
  BuiltFile built{.file = "./" + name, .cpu_time = done.cpu_time};
  for (UnitLog& log : read_logs(job_.scratch / (name + ".log"))) {
    for (FunctionLog& function : log.functions) {
      const std::string symbol = function.name;
      built.functions[symbol] = std::move(function);
    }
  }
  fs::remove_all(job_.scratch / (name + ".log"));
  return built;
}

Completion Workbench::run_timer(Node& node, std::span<const TimingGroup> groups,
                                TimerOptions options) const {
  std::string list;
  for (const TimingGroup& group : groups) {
    list += fmt::format("{}\n", group.size());
    for (const auto& [program, task] : group) list += fmt::format("{} {}\n", program, task);
  }
  Command command =
      command_for(fmt::format("exec ./timer {} {} {}", options.rounds, options.warm_up_microseconds,
                              options.turn_microseconds),
                  list);
  if (counts_cycles_) {
    const std::uint64_t pmu = node.facts().pmu_type;
    command.text += fmt::format(" {}", pmu << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES);
  }
  command.surroundings.cpus = {node.facts().cores[0]};
  return node.run(command, job_.stop);
}

// A group is never split, so each ratio comes from one node.
std::vector<std::vector<Timing>> Workbench::time(const std::vector<TimingGroup>& groups,
                                                 TimerOptions options) {
  std::vector<Completion> parts(std::min(job_.nodes.size(), groups.size()));
  run_side_by_side(parts.size(), job_.nodes.size(), [&](std::size_t index) {
    const auto edge = [&](std::size_t part) {
      return groups.begin() + static_cast<std::ptrdiff_t>(part * groups.size() / parts.size());
    };
    parts[index] = run_timer(*job_.nodes[index], {edge(index), edge(index + 1)}, options);
  });
  end_if_due();
  std::stringstream lines;
  for (const Completion& done : parts) {
    if (done.standard_error.ends_with("the cycle counter\n")) throw CounterLost();
    if (!done.succeeded()) throw Error("the timer {}{}", done.describe_ending(), output_tail(done));
    lines << done.standard_output;
  }
  std::vector<std::vector<Timing>> all;
  for (const TimingGroup& group : groups) {
    for (Timing& timing : all.emplace_back(group.size())) {
      std::string line;
      std::getline(lines, line);
      std::istringstream words(line);
      words >> timing.checksum;
      for (double time = 0; words >> time;) timing.times.push_back(time);
    }
  }
  return all;
}

std::map<std::uint64_t, std::uint32_t> Workbench::sample(const TimedTask& timed, int calls) {
  Node& node = job_.first_node();
  Command command =
      command_for(fmt::format("exec {} {}", timed.program, timed.task), std::to_string(calls));
  command.surroundings.cpus = job_.node_surroundings().cpus;
  const MeterOptions options{
      .sample = true, .pin = true, .by_ptrace = !node.facts().perf.allows_events};
  const Measurement run = node.measure({command}, options, job_.stop).at(0);
  end_if_due();
  if (!run.completion.succeeded()) {
    throw Error("the corpus's task {} {}{}", timed.task, run.completion.describe_ending(),
                output_tail(run.completion));
  }
  for (const MappedFile& file : run.files) {
    if (file.path.filename() == fs::path(timed.program).filename()) return file.samples;
  }
  return {};
}

}  // namespace truecost
