// One function of a tuning, in plain words.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Transforms/Utils/LongestCommonSequence.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/report/quantities.h"
#include "client/cli/report/rejections.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"
#include "models/plan/equivalents.h"

namespace truecost {
namespace {

Paragraph headline(const TuneResult& result, const HotFunction& function) {
  const std::string share = fmt::format("It had {} of the time", format_percent(function.share));
  if (!function.changed && result.profile && result.profile->is_baseline && result.profile->used) {
    return {share +
            ", and has the code that LLVM makes of it with the profile: no further setting "
            "made it faster."};
  }
  if (!function.changed) {
    return {fmt::format("{}, and keeps LLVM's own code: {}.", share,
                        result.accepted ? "no setting made it faster" : result.verdict)};
  }
  const bool timed = function.speedup != 1;
  const std::string gain =
      timed ? fmt::format(" In the search it ran {} as fast.",
                          ratio_cell(speedup_with(function.speedup, function.speedup_error)).text)
            : " Inlining moved time between functions, so none has a gain of its own.";
  return {fmt::format(
      "{}\n{}, and its code went from {} to {} bytes.{} The whole program is confirmed at {}.",
      fmt::join(sentences_on(function), "\n"), share, function.bytes_before, function.bytes_after,
      gain, ratio_cell(result.speedup).text)};
}

Table decision_table(const HotFunction& function) {
  Table table{
      .kinds = "$<><>",
      .titles = {"Place", "Without the plan", "LLVM's cost", "With the plan", "LLVM's cost"}};
  const auto cost = [](std::optional<double> value) {
    return value ? Cell(fmt::format("{:.3g}", *value), value) : "-";
  };
  const auto place = [](const DecisionPair& pair) {
    return pair.line == 0 ? "the function" : place_text(pair.file, pair.line);
  };
  const std::vector<DecisionPair> pairs = changed_decisions(function);
  if (pairs.empty()) {
    table = {.kinds = "$<", .titles = {"Place", "What LLVM made of it"}};
    for (const DecisionPair& pair : function.decisions) {
      if (pair.llvm == pair.ours)
        table.rows.push_back({place(pair), side_of(pair, /*ours=*/false)});
    }
  }
  for (const DecisionPair& pair : pairs) {
    table.rows.push_back({place(pair), side_of(pair, /*ours=*/false), cost(pair.llvm_cost),
                          side_of(pair, /*ours=*/true), cost(pair.our_cost)});
  }
  return table;
}

std::string meaning_of_costs(const HotFunction& function) {
  static const std::map<std::string, std::string> meanings = {
      {"loop-vectorize",
       "A loop's cost is what LLVM's tables charge for one iteration of the source."},
      {"early-exit", "A loop's cost is what LLVM's tables charge for one iteration of the source."},
      {"slp",
       "The cost of packed statements is what they add to that of plain ones, so LLVM expects a "
       "gain below 0."},
      {"inline", "A call's cost is the callee's, which must stay under the inliner's threshold."}};
  std::set<std::string> sentences;
  for (const DecisionPair& pair : changed_decisions(function)) {
    if (meanings.contains(pair.transform) && pair.llvm_cost)
      sentences.insert(meanings.at(pair.transform));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

void add_equivalents(const Job& job, const HotFunction& function, Document& document) {
  Table table{.kinds = "$$$", .titles = {"Setting", "In the source", "Or for the whole file"}};
  for (const Override& setting : function.settings) {
    Equivalent same = equivalent_of(setting, setting.value, compiler_of(job).starts_with("flang"));
    const auto pair = std::ranges::find(function.decisions, setting.site, &DecisionPair::site);
    if (!same.in_source.empty() && !setting.site.empty() && pair != function.decisions.end() &&
        pair->line > 0) {
      same.in_source += "\nat " + place_text(pair->file, pair->line);
    }
    const auto or_none = [](const std::string& text) {
      return text.empty() ? Cell("none", {}, Tone::kQuiet) : text;
    };
    table.rows.push_back({without_sites(describe_setting(setting, setting.value)),
                          or_none(same.in_source), or_none(same.flags)});
  }
  if (table.rows.empty()) return;
  document.emplace_back(
      Paragraph{"The same without truecost. Test the results: a forced width lets LLVM reorder "
                "floating-point sums."});
  if (settings_text(settings_of(function)).find(".width=") == std::string::npos)
    document.back() = Paragraph{"The same without truecost:"};
  document.emplace_back(std::move(table));
}

/// Shortens each long stretch of lines that both sides have.
std::vector<std::string> folded(const std::vector<std::string>& lines) {
  constexpr std::ptrdiff_t kContext = 8;
  const auto is_common = [](const std::string& line) { return line.starts_with(' '); };
  std::vector<std::string> kept;
  for (auto start = lines.begin(); start != lines.end();) {
    const auto end = std::find_if_not(start + 1, lines.end(), is_common);
    if (end - start > 3 * kContext) {
      kept.insert(kept.end(), start, start + kContext);
      kept.push_back(fmt::format("   ... {} lines are the same", end - start - (2 * kContext)));
      start = end - kContext;
    }
    kept.insert(kept.end(), start, end);
    start = end;
  }
  return kept;
}

Verbatim difference(const Evidence& evidence) {
  const auto& before = evidence.loop_before;
  const auto& after = evidence.loop_after;
  const auto numbered = [](const auto& lines) {
    std::vector<std::pair<int, std::string_view>> all;
    all.reserve(lines.size());
    for (const std::string& line : lines) all.emplace_back(all.size(), line);
    return all;
  };
  std::map<int, int> common = {{before.size(), after.size()}};
  llvm::longestCommonSequence<int, std::string_view,
                              llvm::ArrayRef<std::pair<int, std::string_view>>>(
      numbered(before), numbered(after), std::equal_to(),
      [&](int old, int now) { common[old] = now; });
  Verbatim listing{.is_diff = true};
  for (int old = 0, now = 0; const auto& [same_old, same_now] : common) {
    while (old < same_old) listing.lines.push_back('-' + before[old++]);
    while (now < same_now) listing.lines.push_back('+' + after[now++]);
    if (old < std::ssize(before)) listing.lines.push_back(' ' + before[old]);
    ++old;
    ++now;
  }
  listing.lines = folded(listing.lines);
  return listing;
}

}  // namespace

void add_attempts(const StoreReader& store, const Job& job, const HotFunction& function,
                  Document& document) {
  constexpr std::size_t kMostRows = 20;
  Table table{.kinds = "<$><",
              .titles = {"With the setting, it", "Setting", "Gain", "Not kept"},
              .rows_in_text = kMostRows};
  for (const Rejection& each : rejections_of(store, job).listed) {
    if (each.function == function.name)
      table.rows.push_back(
          {each.effect, without_sites(each.setting), rejected_gain(each), each.reason});
  }
  if (!table.rows.empty()) {
    document.emplace_back(Heading{function.changed ? "What else was tried" : "What was tried"});
    document.emplace_back(std::move(table));
  } else if (!function.changed) {
    document.emplace_back(
        Paragraph{"No candidate with a setting of its own was run: none gave it other code, or "
                  "hotter code took the budget."});
  }
}

void add_explanation(const StoreReader& store, const Job& job, const HotFunction& function,
                     Document& document) {
  document.emplace_back(headline(*job.tune, function));
  document.emplace_back(decision_table(function));
  if (const std::string meaning = meaning_of_costs(function); !meaning.empty())
    document.emplace_back(Paragraph{meaning, Tone::kQuiet});
  if (!function.rules.empty()) {
    document.emplace_back(Paragraph{"The cost model acted on it, by these rules:"});
    document.emplace_back(rule_table(function.rules));
  }
  add_equivalents(job, function, document);
  const std::optional<Evidence> evidence = store.evidence(job.id, function.unit, function.symbol);
  if (!evidence || evidence->loop_before.empty()) return;
  document.emplace_back(Paragraph{"Its hot loop, with LLVM's decisions (-) and with ours (+):"});
  document.emplace_back(difference(*evidence));
}

}  // namespace truecost
