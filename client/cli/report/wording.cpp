#include "client/cli/report/wording.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "client/cli/report/quantities.h"
#include "support/demangle.h"

namespace truecost {
namespace {

constexpr std::size_t kDecisionsInBrief = 2;
constexpr const char* kNoSuchPlace = "no such code";

std::string joined(const auto& parts, const char* gap) {
  return fmt::to_string(fmt::join(parts, gap));
}

/// Most summaries name their transform by their verb.
std::string named(const DecisionPair& pair, const std::string& summary) {
  static const std::map<std::string, std::string> names = {
      {"slp", "SLP trees: "},       {"vector-combine", "VectorCombine: "},
      {"matrix", "matrix: "},       {"select", "select: "},
      {"loop-nest", "loop nest: "}, {"early-exit", "search loop: "}};
  return (names.contains(pair.transform) ? names.at(pair.transform) : "") + summary;
}

/// For two summaries that differ only in their numbers.
std::string change_of_numbers(re2::StringPiece before, re2::StringPiece after) {
  static const RE2 clause(R"(([^\d,]*)(\d+)([^\d,]*)(?:, |$))");
  std::vector<std::string> changes;
  std::array<std::string, 3> old;
  std::array<std::string, 3> now;
  while (RE2::Consume(&before, clause, old.data(), &old[1], &old[2])) {
    if (!RE2::Consume(&after, clause, now.data(), &now[1], &now[2]) || old[0] != now[0] ||
        old[2] != now[2])
      return "";
    if (old[1] != now[1])
      changes.push_back(fmt::format("{}{} to {}{}", old[0], old[1], now[1], old[2]));
  }
  return before.empty() && after.empty() ? joined(changes, ", ") : "";
}

/// Causes before their effects: a loop that only one build has comes of another decision.
std::vector<DecisionPair> main_changes(const HotFunction& function) {
  std::multimap<int, DecisionPair> ranked;
  for (const DecisionPair& pair : changed_decisions(function)) {
    const bool is_steered =
        !pair.site.empty() && std::ranges::count(function.settings, pair.site, &Override::site) > 0;
    const bool in_both = !pair.llvm.empty() && !pair.ours.empty();
    ranked.emplace(in_both ? int{!is_steered} : 2, pair);
  }
  std::vector<DecisionPair> pairs;
  std::set<std::string> said;
  for (const auto& [rank, pair] : ranked) {
    if (pairs.size() < kDecisionsInBrief && (rank < 2 || ranked.begin()->first == 2) &&
        said.insert(change_text(pair)).second) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

}  // namespace

std::string state_name(const Job& job) {
  constexpr std::array kNames = {"unspecified", "queued",    "running",    "done",
                                 "failed",      "cancelled", "interrupted"};
  const auto state = static_cast<std::size_t>(job.state);
  return state < kNames.size() ? kNames.at(state) : "";
}

std::string created(const Job& job) {
  return fmt::format("{:%F %R}", fmt::localtime(job.created_unix_seconds));
}

std::string outcome_in_brief(const Job& job) {
  if (job.imported) return "imported " + job.imported->file;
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

Cell percent_cell(double fraction) { return {format_percent(fraction), fraction}; }

std::string cost_text(double cost, const std::string& metric) {
  if (metric == "cycles") return fmt::format("{:.4g} million cycles", cost / 1e6);
  if (metric == "score") return fmt::format("{:.4g}", cost);
  return cost < 1 ? fmt::format("{:.4g} ms", cost * 1e3) : fmt::format("{:.4g} s", cost);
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
    by_place[place.empty() ? "everywhere" : place].insert(describe_setting(key, value));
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
  for (const auto& [key, value] : settings) {
    OverrideKey anywhere = key;
    anywhere.site.clear();
    words.insert(describe_setting(anywhere, value));
  }
  return joined(words, " ");
}

std::string change_text(const DecisionPair& pair) {
  if (pair.llvm.empty()) return named(pair, "new: " + pair.ours);
  if (pair.ours.empty()) return named(pair, "gone: " + pair.llvm);
  const std::string numbers = change_of_numbers(pair.llvm, pair.ours);
  return named(pair,
               numbers.empty() ? fmt::format("{}, instead of: {}", pair.ours, pair.llvm) : numbers);
}

std::vector<DecisionPair> changed_decisions(const HotFunction& function) {
  std::set<std::string> seen;
  std::vector<DecisionPair> changed;
  for (const DecisionPair& pair : function.decisions) {
    if (pair.llvm != pair.ours &&
        seen.insert(place_text(pair.file, pair.line) + change_text(pair)).second) {
      changed.push_back(pair);
    }
  }
  return changed;
}

std::vector<std::string> effects_of(const HotFunction& function) {
  std::vector<std::string> all;
  for (const Override& setting : function.settings) {
    const std::string effect(effect_of(setting.knob, setting.value));
    if (!effect.empty() && std::ranges::count(all, effect) == 0) all.push_back(effect);
  }
  return all;
}

std::string change_text(const HotFunction& function) {
  if (function.inlined) return "inlined into its callers";
  std::vector<std::string> parts = effects_of(function);
  for (const DecisionPair& pair : main_changes(function)) parts.push_back(change_text(pair));
  parts.resize(std::min(parts.size(), kDecisionsInBrief));
  if (!parts.empty()) return joined(parts, "; ");
  return function.settings.empty() ? "other code, from a setting elsewhere"
                                   : settings_text(settings_of(function));
}

std::string decisions_text(const HotFunction& function, bool ours) {
  std::vector<DecisionPair> pairs = main_changes(function);
  if (ours && (pairs.empty() || function.inlined || !effects_of(function).empty()))
    return function.changed || function.inlined ? change_text(function) : "the same";
  if (pairs.empty() && !function.decisions.empty()) pairs = {function.decisions.front()};
  std::vector<std::string> lines;
  for (const DecisionPair& pair : pairs) {
    const std::string& summary = ours ? pair.ours : pair.llvm;
    lines.push_back(named(pair, summary.empty() ? kNoSuchPlace : summary));
  }
  return joined(lines, "\n");
}

}  // namespace truecost
