#include "daemon/check/output_check.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "daemon/check/google_benchmark.h"
#include "daemon/check/patterns.h"
#include "daemon/check/text_comparison.h"
#include "daemon/check/written_file.h"
#include "support/error.h"
#include "support/printable.h"

namespace truecost {
namespace {

constexpr std::chrono::minutes kCheckTimeLimit{10};

struct ComparedFile {
  std::string name;
  WrittenFile file;
  /// Masked. Absent when this run command does not write it.
  std::optional<std::string> baseline;
};

std::string as_shown(std::string_view stream) {
  return is_text(stream) ? overwrite_lines(stream) : std::string(stream);
}

/// A last line that ends in a carriage return is a progress display that
/// was left for the next output to overwrite.
std::string_view without_last_progress(std::string_view stream) {
  if (!stream.ends_with('\r') || !is_text(stream)) return stream;
  return stream.substr(0, stream.rfind('\n') + 1);
}

/// A line such as "time: <masked> ms" is only a label, but one with a digit left may be a result.
bool holds_a_result(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const bool is_masked = line.find(kMasked) != std::string_view::npos;
    const std::size_t found =
        is_masked ? line.find_first_of("0123456789") : line.find_first_not_of(" \t");
    if (found != std::string_view::npos) return true;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return false;
}

/// Takes "1,234.5" and "12,5" too, and the full stop that `[0-9.]+` picks up after a number.
double parse_score(std::string_view match, const Pattern& pattern) {
  static const RE2 grouped(R"(\s*[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*)");
  std::string text(match);
  if (RE2::FullMatch(text, grouped)) std::erase(text, ',');
  text.erase(text.find_last_not_of(" .,") + 1).erase(0, text.find_first_not_of(" +"));
  std::ranges::replace(text, ',', '.');
  std::ranges::replace(text, 'D', 'E');  // Fortran's exponent
  double score = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, score).ptr != end || !std::isfinite(score) || score <= 0) {
    throw Error("a score must be a number above zero, but {} took this from the output:\n{}",
                pattern.description(), as_quote(printable_end(match, 80)));
  }
  return score;
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

std::string end_of_output(const Completion& run) {
  const std::string end =
      printable_end(as_shown(run.standard_output) + as_shown(run.standard_error));
  return end.empty() ? "it printed nothing" : "its output ends:\n" + as_quote(end);
}

}  // namespace

struct OutputCheck::State {
  Surroundings surroundings;
  std::string check_command;
  double tolerance = 0;
  bool only_run_command = true;
  std::optional<Pattern> score;
  bool maximize = false;
  /// The score's expression too.
  std::vector<Pattern> masks;
  std::vector<ComparedFile> files;

  /// With its streams in comparable form.
  Completion baseline;
  std::optional<BenchmarkReport> baseline_report;
  /// As it was printed.
  std::string first_report;
  std::set<std::string> unsteady_counters;

  [[nodiscard]] std::string comparable(std::string_view stream) const {
    return mask(as_shown(without_last_progress(stream)), masks);
  }

  [[nodiscard]] std::string comparable_output(const Completion& run) const {
    const auto report = baseline_report
                            ? read_google_benchmark(run.standard_output, unsteady_counters)
                            : std::nullopt;
    return comparable(report ? report->stable_text : run.standard_output);
  }

  [[nodiscard]] std::optional<std::string> comparable_contents(WrittenFile& file) const {
    const std::optional<std::string> contents = file.read();
    return contents ? std::optional(mask(*contents, masks)) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> stream_difference(const Completion& run) const {
    const auto found = first_difference("standard output", baseline.standard_output,
                                        comparable_output(run), tolerance);
    return found ? found
                 : first_difference("standard error", baseline.standard_error,
                                    comparable(run.standard_error), tolerance);
  }

  [[nodiscard]] std::optional<std::string> file_difference(ComparedFile& compared) const {
    try {
      const std::optional<std::string> contents = comparable_contents(compared.file);
      if (!contents) return fmt::format("{} was not written", compared.name);
      return first_difference(compared.name, *compared.baseline, *contents, tolerance);
    } catch (const Error& unreadable) {
      // The baseline's file could be read, so this is the candidate's doing.
      return unreadable.what();
    }
  }

  [[nodiscard]] std::optional<std::string> check_failure(const Completion& run,
                                                         const std::stop_token& stop) const {
    const Completion check =
        run_command({check_command, surroundings, kCheckTimeLimit, run.standard_output}, stop);
    if (check.succeeded()) return std::nullopt;
    return fmt::format("the check command `{}` {}; {}", printable(check_command),
                       check.describe_ending(), end_of_output(check));
  }
};

OutputCheck::OutputCheck(const Workload& workload, Surroundings surroundings)
    : state_(std::make_unique<State>()) {
  const OutputRules& rules = workload.output;
  State& state = *state_;
  state.surroundings = std::move(surroundings);
  state.check_command = rules.check_command;
  state.only_run_command = workload.runs.size() <= 1;
  state.tolerance = rules.tolerance;
  if (std::isnan(state.tolerance) || state.tolerance < 0 || state.tolerance >= 1) {
    throw Error("--tolerance is a fraction from 0 to below 1, such as 1e-6, not {}",
                state.tolerance);
  }
  for (const std::string& expression : rules.masks) state.masks.emplace_back("--mask", expression);
  if (workload.maximize || workload.minimize) {
    state.maximize = workload.maximize.has_value();
    state.score = state.maximize ? Pattern("--maximize", *workload.maximize)
                                 : Pattern("--minimize", *workload.minimize);
    if (!state.score->has_group()) {
      throw Error("{} needs parentheses around the number, as in '([0-9.]+) MB/s'",
                  state.score->description());
    }
    state.masks.push_back(*state.score);
  }
  for (const std::string& name : rules.compare_files) {
    state.files.push_back({printable(name), WrittenFile(state.surroundings.directory / name)});
  }
}

OutputCheck::~OutputCheck() = default;
OutputCheck::OutputCheck(OutputCheck&&) noexcept = default;

void OutputCheck::prepare() const {
  for (ComparedFile& compared : state_->files) compared.file.prepare();
}

void OutputCheck::learn_baseline(const Completion& run, const std::stop_token& stop) {
  State& state = *state_;
  state.baseline_report = read_google_benchmark(run.standard_output, state.unsteady_counters);
  if (state.baseline_report) state.first_report = run.standard_output;
  state.baseline = {.ending = run.ending,
                    .code = run.code,
                    .standard_output = state.comparable_output(run),
                    .standard_error = state.comparable(run.standard_error)};
  for (ComparedFile& compared : state.files) {
    compared.baseline = state.comparable_contents(compared.file);
    if (!compared.baseline && state.only_run_command) {
      throw Error("the run did not write {}; --compare takes a file that each run writes anew",
                  compared.name);
    }
  }
  if (state.check_command.empty()) return;
  if (const auto failure = state.check_failure(run, stop)) {
    throw Error("on the untuned build, {}", *failure);
  }
}

std::optional<std::string> OutputCheck::difference(const Completion& run,
                                                   const std::stop_token& stop) const {
  State& state = *state_;
  if (run.ending != state.baseline.ending || run.code != state.baseline.code) {
    return fmt::format("the run {}, but the baseline {}", run.describe_ending(),
                       state.baseline.describe_ending());
  }
  // Files first, since the check command may move or remove them.
  for (ComparedFile& compared : state.files) {
    if (!compared.baseline) continue;
    if (auto found = state.file_difference(compared)) return found;
  }
  return state.check_command.empty() ? state.stream_difference(run)
                                     : state.check_failure(run, stop);
}

bool OutputCheck::has_benchmark_counters() const {
  return state_->baseline_report && !state_->baseline_report->counters.empty();
}

std::set<std::string> OutputCheck::ignore_unsteady_counters(const Completion& second_run) {
  State& state = *state_;
  std::optional<BenchmarkReport> second = read_google_benchmark(second_run.standard_output);
  std::set<std::string> names;
  if (!second || !state.baseline_report) return names;
  for (const auto& [name, values] : state.baseline_report->counters) {
    if (second->counters[name] != values) names.insert(name);
  }
  state.unsteady_counters.insert(names.begin(), names.end());
  state.baseline_report = read_google_benchmark(state.first_report, state.unsteady_counters);
  state.baseline.standard_output = state.comparable_output({.standard_output = state.first_report});
  return names;
}

bool OutputCheck::checks_only_exit_status() const {
  const State& state = *state_;
  const bool output_counts = state.baseline_report ? state.baseline_report->has_results
                                                   : holds_a_result(state.baseline.standard_output);
  return state.check_command.empty() && unwritten_files().size() == state.files.size() &&
         !output_counts && !holds_a_result(state.baseline.standard_error);
}

std::vector<std::string> OutputCheck::unwritten_files() const {
  std::vector<std::string> names;
  for (const ComparedFile& compared : state_->files) {
    if (!compared.baseline) names.push_back(compared.name);
  }
  return names;
}

bool OutputCheck::has_score() const { return state_->score || state_->baseline_report; }

double OutputCheck::score_cost(const Completion& run) const {
  const std::optional<Pattern>& pattern = state_->score;
  if (!pattern) {
    const std::optional<BenchmarkReport> report = read_google_benchmark(run.standard_output);
    if (report && !report->seconds.empty()) return geometric_mean(report->seconds);
    throw Error("the run reported no Google Benchmark time; {}", end_of_output(run));
  }
  std::vector<double> scores;
  for (const std::string& text : {as_shown(run.standard_output), as_shown(run.standard_error)}) {
    for (const std::string_view match : pattern->find_all(text, 1)) {
      scores.push_back(parse_score(match, *pattern));
    }
  }
  if (scores.empty()) {
    throw Error("{} matches nothing that the run printed; {}", pattern->description(),
                end_of_output(run));
  }
  return state_->maximize ? 1 / geometric_mean(scores) : geometric_mean(scores);
}

}  // namespace truecost
