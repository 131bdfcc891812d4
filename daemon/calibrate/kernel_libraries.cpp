#include "daemon/calibrate/kernel_libraries.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "daemon/binary/binary_image.h"
#include "daemon/build/compile_unit.h"
#include "models/kernels/kernels.h"
#include "models/records/compile.h"
#include "proto/marshal/marshal.h"
#include "support/cpus.h"
#include "support/error.h"
#include "support/locations.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr int kRounds = 15;
// Each function starts a cache line, so that the same code lies alike in every library.
constexpr const char* kLibraryFlags =
    "-w -fwrapv -fenable-matrix -falign-functions=64 -fPIC -fno-semantic-interposition -shared "
    "-nostdlib -fno-crash-diagnostics";

}  // namespace

KernelLibraries::KernelLibraries(JobContext& job, bool counts_cycles)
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
  const auto timer = std::ranges::find(kernel_files(), "calibration_timer.c", &KernelFile::name);
  const Completion done = run(compiler_ + " -O2 -x c - -o timer -ldl", std::string(timer->text));
  end_if_due();
  if (!done.succeeded()) throw Error("{} cannot build a program{}", compiler_, output_tail(done));
}

Command KernelLibraries::command_for(const std::string& text, const std::string& input) const {
  Command command{.text = text,
                  .surroundings = job_.spec.caller,
                  .time_limit = std::max(job_.time_left(), Seconds(0.01)),
                  .standard_input = input};
  command.surroundings.directory = job_.scratch;
  return command;
}

Completion KernelLibraries::run(const std::string& text, const std::string& input) const {
  return run_command(command_for(text, input), job_.stop);
}

void KernelLibraries::end_if_due() {
  job_.checkpoint();
  if (job_.time_left() <= Seconds(0)) throw BudgetEnded();
}

std::map<std::string, std::string> KernelLibraries::macros(const std::string& flags) {
  const Completion done = run(fmt::format("{} {} -x c -dM -E -", compiler_, flags), "");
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

Library KernelLibraries::build_one(const LibrarySource& source, std::size_t number) const {
  const std::string name = fmt::format("library-{}", number);
  PluginPlan plan{source.plan};
  plan.watch.emplace_back("*");
  std::ofstream(job_.scratch / (name + ".json")) << to_json(plan);
  const Completion done = run(
      fmt::format(
          "{0} {1} {2} -fpass-plugin={3} -mllvm -truecost-plan={4}.json -mllvm "
          "-truecost-log={4} -mllvm -truecost-prices -mllvm -truecost-verify -x {5} - -o {4}.so",
          compiler_, source.flags, kLibraryFlags, shell_word(plugin_path()), name, source.language),
      source.text);
  if (!done.succeeded()) {
    return {.failure =
                "the compiler " + done.describe_ending() + output_tail(without_stack_dump(done))};
  }
  Library library{.file = "./" + name + ".so"};
  for (UnitLog& log : read_logs(job_.scratch / name)) {
    for (FunctionLog& function : log.functions) {
      const std::string symbol = function.name;
      library.functions[symbol] = std::move(function);
    }
  }
  fs::remove_all(job_.scratch / name);
  const BinaryImage image(job_.scratch / library.file);
  for (const Symbol& symbol : image.functions()) library.sizes[symbol.name] = symbol.size;
  return library;
}

std::vector<Library> KernelLibraries::build(const std::vector<LibrarySource>& sources) {
  std::vector<Library> built(sources.size());
  run_side_by_side(sources.size(), cpus_.size(), [&](std::size_t index) {
    built[index] = build_one(sources[index], libraries_ + index);
  });
  libraries_ += sources.size();
  job_.require_free_space();
  end_if_due();
  return built;
}

Completion KernelLibraries::run_timer(Node& node, std::span<const TimingGroup> groups,
                                      const std::string& data_sets) const {
  std::string list;
  for (const TimingGroup& group : groups) {
    list += fmt::format("{} {}\n", static_cast<int>(group.pool), group.functions.size());
    for (const auto& [file, symbol] : group.functions) list += fmt::format("{} {}\n", file, symbol);
  }
  Command command = command_for(fmt::format("exec ./timer {} {}", kRounds, data_sets), list);
  if (counts_cycles_) {
    const std::uint64_t pmu = node.facts().pmu_type;
    command.text += fmt::format(" {}", pmu << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES);
  }
  command.surroundings.cpus = {node.facts().cores[0]};
  return node.run(command, job_.stop);
}

// A group is never split, so each ratio comes from one node.
std::vector<Timing> KernelLibraries::time(const std::vector<TimingGroup>& groups,
                                          std::size_t first_data_set, std::size_t data_sets) {
  std::vector<Completion> parts(std::min(job_.nodes.size(), groups.size()));
  run_side_by_side(parts.size(), parts.size(), [&](std::size_t index) {
    const auto edge = [&](std::size_t part) {
      return groups.begin() + static_cast<std::ptrdiff_t>(part * groups.size() / parts.size());
    };
    parts[index] = run_timer(*job_.nodes[index], {edge(index), edge(index + 1)},
                             fmt::format("{} {}", first_data_set, data_sets));
  });
  end_if_due();
  std::stringstream lines;
  for (const Completion& done : parts) {
    if (done.standard_error.ends_with("the cycle counter\n")) throw CounterLost();
    if (!done.succeeded())
      throw Error("the timed code {}{}", done.describe_ending(), output_tail(done));
    lines << done.standard_output;
  }
  std::vector<Timing> timings;
  for (const TimingGroup& group : groups)
    timings.resize(timings.size() + (group.functions.size() * data_sets));
  for (Timing& timing : timings) lines >> timing.ratio >> timing.per_element >> timing.output_hash;
  if (lines.fail()) throw Error("the timed code left some timings out");
  return timings;
}

}  // namespace truecost
