#include "client/cli/report/wording.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "client/cli/report/quantities.h"
#include "support/demangle.h"

namespace truecost {
namespace {

std::string joined(const auto& parts, const char* gap) {
  return fmt::to_string(fmt::join(parts, gap));
}

/// "MB/s" of '([0-9.]+) MB/s'.
std::string unit_in(const std::string& expression) {
  static const RE2 unit(R"(\)(?: |\\s[*+]?| [*+])*([\pL%][\pL/%]*(?: [\pL/]+)?)$)");
  std::string found;
  return RE2::PartialMatch(expression, unit, &found) ? ' ' + found : "";
}

}  // namespace

std::string state_name(const Job& job) {
  constexpr std::array kNames = {"unspecified", "queued",    "running",    "done",
                                 "failed",      "cancelled", "interrupted"};
  const auto state = static_cast<std::size_t>(job.state);
  return state < kNames.size() ? kNames.at(state) : "";
}

std::string created(const Job& job) {
  const std::time_t created = job.created_unix_seconds;
  std::tm local{};
  ::localtime_r(&created, &local);
  return fmt::format("{:%F %R}", local);
}

std::string outcome_in_brief(const Job& job) {
  if (job.imported) return "imported " + job.imported->file;
  if (job.check)
    return fmt::format("check {} at {:.2f}x", job.check->passed ? "passed" : "failed",
                       job.check->speedup.value);
  if (job.sweep) return "sweep " + job.sweep->transform;
  if (job.calibrate) {
    const auto& models = job.calibrate->models;
    return fmt::format("{} of {} accepted", std::ranges::count_if(models, &Model::accepted),
                       format_count(models.size(), "model"));
  }
  if (!job.tune) return "";
  if (const auto& served = job.tune->served; served && !job.tune->accepted)
    return fmt::format("{} a plan at {:.2f}x", served->withdrawn > 0 ? "withdrew from" : "kept",
                       served->speedup.value);
  if (!job.tune->accepted) return "nothing accepted";
  return fmt::format("accepted {:.2f}x", job.tune->speedup.value);
}

std::string compiler_of(const Job& job) {
  return job.compiler.empty() && job.tune ? job.tune->compiler : job.compiler;
}

std::string machine_of(const Job& job) {
  const Machine& machine = job.machine;
  if (machine.hosts.empty()) return job.target;
  return fmt::format("{}: {}{}{} on {}", job.target, machine.cpu, machine.cpu.empty() ? "" : ", ",
                     format_count(machine.cpus, "CPU"), joined(machine.hosts, ", "));
}

std::vector<Finding> findings_of(const Job& job) {
  if (job.sweep) return job.sweep->findings;
  return job.tune ? job.tune->findings : std::vector<Finding>();
}

Plan settings_of(const HotFunction& function) {
  Plan plan;
  for (const Override& setting : function.settings) plan[setting] = setting.value;
  return plan;
}

std::string with_interval(const Speedup& speedup) {
  return fmt::format("{:.3f}x ({:.3f} to {:.3f})", speedup.value, speedup.low, speedup.high);
}

Cell ratio_cell(double speedup) {
  constexpr double kNotable = 1.03;
  Tone tone = speedup > kNotable ? Tone::kGood : Tone::kPlain;
  if (speedup < 1 / kNotable) tone = Tone::kBad;
  return {fmt::format("{:.2f}x", speedup), speedup, tone};
}

Cell ratio_cell(const Speedup& speedup) {
  Cell cell = ratio_cell(speedup.value);
  if (speedup.low < speedup.high)
    cell.text += fmt::format(" ({:.2f} to {:.2f})", speedup.low, speedup.high);
  if (speedup.low < 1 && speedup.high > 1) cell.tone = Tone::kPlain;
  return cell;
}

Speedup speedup_with(double value, double error) {
  constexpr double kErrorsAt99 = 2.576;
  const double spread = std::exp(kErrorsAt99 * error);
  return {value, value / spread, value * spread};
}

Cell percent_cell(double fraction) { return {format_percent(fraction), fraction}; }

std::string cost_text(double cost, const std::string& metric) {
  if (metric == "cycles") return fmt::format("{:.4g} million cycles", cost / 1e6);
  if (metric == "score") return fmt::format("{:.4g}", cost);
  if (cost < 1e-6) return fmt::format("{:.4g} ns", cost * 1e9);
  if (cost < 1e-3) return fmt::format("{:.4g} us", cost * 1e6);
  return cost < 1 ? fmt::format("{:.4g} ms", cost * 1e3) : fmt::format("{:.4g} s", cost);
}

std::string cost_text(double cost, const std::string& metric, const Workload& workload) {
  if (metric != "score") return cost_text(cost, metric);
  // Google Benchmark's is in seconds.
  if (!workload.maximize && !workload.minimize) return cost_text(cost, "wall");
  const double score = workload.maximize ? 1 / cost : cost;
  return (score < 1000 ? fmt::format("{:.4g}", score) : fmt::format("{:.0f}", score)) +
         unit_in(workload.maximize ? *workload.maximize : *workload.minimize);
}

std::string metric_text(const std::string& metric, const Workload& workload) {
  if (metric == "score") {
    if (workload.maximize) return "the printed score; more is better";
    return workload.minimize ? "the printed score; less is better"
                             : "Google Benchmark's time for an iteration";
  }
  std::string kind = metric == "wall" ? "wall time" : "CPU time";
  if (metric == "cycles") kind = "CPU cycles";
  return workload.server ? "the server's " + kind + " during a run" : kind + " of a run";
}

std::string place_text(const std::string& file, unsigned line) {
  return line == 0 ? file : fmt::format("{}:{}", file, line);
}

std::vector<std::string> plan_lines(const Plan& settings) {
  std::map<std::string, std::set<std::string>> by_place;
  std::map<std::string, unsigned> counted;
  for (const auto& [key, value] : settings) {
    if (!key.counts.empty()) {
      ++counted[key.unit];
      continue;
    }
    std::string place = demangle(key.function);
    if (!key.unit.empty()) place += (place.empty() ? "all of " : " in ") + key.unit;
    // A function whose copies differ has an entry for each.
    by_place[place.empty() ? "everywhere" : place].insert(
        without_sites(describe_setting(key, value)));
  }
  std::vector<std::string> lines;
  lines.reserve(counted.size() + by_place.size());
  for (const auto& [unit, functions] : counted)
    lines.push_back(unit + ": counts for " + format_count(functions, "function"));
  for (const auto& [place, list] : by_place) lines.push_back(place + ": " + joined(list, " "));
  return lines;
}

std::string settings_text(const Plan& settings) {
  std::set<std::string> words;
  for (const auto& [key, value] : settings)
    words.insert(without_sites(describe_setting(key, value)));
  return joined(words, " ");
}

std::string without_sites(std::string settings) {
  static const RE2 site("@[^= ]*=");
  RE2::GlobalReplace(&settings, site, "=");
  return settings;
}

}  // namespace truecost
