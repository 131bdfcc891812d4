#include "client/cli/report/wording.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/report/quantities.h"
#include "daemon/binary/binary_image.h"
#include "proto/marshal/plan_messages.h"

namespace truecost {
namespace {

constexpr std::size_t kDecisionsInBrief = 2;
constexpr const char* kNoSuchPlace = "no such code";

std::string joined(const auto& parts, const char* gap) {
  return fmt::to_string(fmt::join(parts, gap));
}

/// Most summaries name their transform by their verb.
std::string named(const v1::DecisionPair& pair, const std::string& summary) {
  static const std::map<std::string, std::string> names = {
      {"slp", "SLP trees: "},       {"vector-combine", "VectorCombine: "},
      {"matrix", "matrix: "},       {"select", "select: "},
      {"loop-nest", "loop nest: "}, {"early-exit", "search loop: "}};
  return (names.contains(pair.transform()) ? names.at(pair.transform()) : "") + summary;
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
std::vector<v1::DecisionPair> main_changes(const v1::HotFunction& function) {
  std::multimap<int, v1::DecisionPair> ranked;
  for (const v1::DecisionPair& pair : changed_decisions(function)) {
    const bool is_steered =
        !pair.site().empty() &&
        std::ranges::count(function.settings(), pair.site(), &v1::Override::site) > 0;
    const bool in_both = !pair.llvm().empty() && !pair.ours().empty();
    ranked.emplace(in_both ? int{!is_steered} : 2, pair);
  }
  std::vector<v1::DecisionPair> pairs;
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

std::string state_name(const v1::Job& job) {
  std::string name = v1::JobState_Name(job.state());
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name.substr(name.rfind('_') + 1);
}

std::string created(const v1::Job& job) {
  return fmt::format("{:%F %R}", fmt::localtime(job.created_unix_seconds()));
}

std::string outcome_in_brief(const v1::Job& job) {
  if (job.has_imported()) return "imported " + job.imported().file();
  if (job.has_sweep()) return "sweep " + job.sweep().transform();
  if (job.has_calibrate()) {
    const auto& models = job.calibrate().models();
    return fmt::format("{} of {} accepted", std::ranges::count_if(models, &v1::Model::accepted),
                       format_count(models.size(), "model"));
  }
  if (!job.has_tune()) return "";
  if (!job.tune().accepted()) return "nothing accepted";
  return fmt::format("accepted {:.2f}x", job.tune().speedup().value());
}

std::string compiler_of(const v1::Job& job) {
  return job.compiler().empty() ? job.tune().compiler() : job.compiler();
}

std::string machine_of(const v1::Job& job) {
  const v1::Machine& machine = job.machine();
  if (machine.hosts().empty()) return job.target();
  return fmt::format("{}: {}{}{} on {}", job.target(), machine.cpu(),
                     machine.cpu().empty() ? "" : ", ", format_count(machine.cpus(), "CPU"),
                     joined(machine.hosts(), ", "));
}

std::string with_interval(const v1::Speedup& speedup) {
  return fmt::format("{:.3f}x ({:.3f} to {:.3f})", speedup.value(), speedup.low(), speedup.high());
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

std::vector<std::string> plan_lines(const Settings& settings) {
  std::map<std::string, std::set<std::string>> by_place;
  for (const v1::Override& entry : settings) {
    std::string place = demangle(entry.function());
    if (!entry.unit().empty()) place += (place.empty() ? "all of " : " in ") + entry.unit();
    // A function whose copies differ has an entry for each.
    by_place[place.empty() ? "everywhere" : place].insert(
        describe_setting(to_key(entry), entry.value()));
  }
  std::vector<std::string> lines;
  lines.reserve(by_place.size());
  for (const auto& [place, list] : by_place) lines.push_back(place + ": " + joined(list, " "));
  return lines;
}

std::string settings_text(const Settings& settings) {
  std::set<std::string> words;
  for (const v1::Override& entry : settings) {
    OverrideKey key = to_key(entry);
    key.site.clear();
    words.insert(describe_setting(key, entry.value()));
  }
  return joined(words, " ");
}

std::string change_text(const v1::DecisionPair& pair) {
  if (pair.llvm().empty()) return named(pair, "new: " + pair.ours());
  if (pair.ours().empty()) return named(pair, "gone: " + pair.llvm());
  const std::string numbers = change_of_numbers(pair.llvm(), pair.ours());
  return named(pair, numbers.empty() ? fmt::format("{}, instead of: {}", pair.ours(), pair.llvm())
                                     : numbers);
}

std::vector<v1::DecisionPair> changed_decisions(const v1::HotFunction& function) {
  std::set<std::string> seen;
  std::vector<v1::DecisionPair> changed;
  for (const v1::DecisionPair& pair : function.decisions()) {
    if (pair.llvm() != pair.ours() &&
        seen.insert(place_text(pair.file(), pair.line()) + change_text(pair)).second) {
      changed.push_back(pair);
    }
  }
  return changed;
}

std::string change_text(const v1::HotFunction& function) {
  if (function.inlined()) return "inlined into its callers";
  std::vector<std::string> parts;
  std::ranges::transform(main_changes(function), std::back_inserter(parts),
                         [](const v1::DecisionPair& pair) { return change_text(pair); });
  if (!parts.empty()) return joined(parts, "; ");
  return function.settings().empty() ? "other code, from a setting elsewhere"
                                     : settings_text(function.settings());
}

std::string decisions_text(const v1::HotFunction& function, bool ours) {
  std::vector<v1::DecisionPair> pairs = main_changes(function);
  if (ours && (pairs.empty() || function.inlined()))
    return function.changed() || function.inlined() ? change_text(function) : "the same";
  if (pairs.empty() && !function.decisions().empty()) pairs = {function.decisions(0)};
  std::vector<std::string> lines;
  for (const v1::DecisionPair& pair : pairs) {
    const std::string& summary = ours ? pair.ours() : pair.llvm();
    lines.push_back(named(pair, summary.empty() ? kNoSuchPlace : summary));
  }
  return joined(lines, "\n");
}

}  // namespace truecost
