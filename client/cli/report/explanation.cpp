// One function of a tuning, in plain words.

#include <fmt/format.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Transforms/Utils/LongestCommonSequence.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/report/quantities.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"
#include "models/plan/equivalents.h"

namespace truecost {
namespace {

/// A sentence for each setting that has one, or else the main decisions that changed.
std::string what_changed(const HotFunction& function) {
  std::vector<std::string> effects = effects_of(function);
  if (effects.empty()) return change_text(function);
  std::ranges::sort(effects);
  return fmt::format("It {}", fmt::join(effects, ".\nIt "));
}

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
  return {fmt::format(
      "{}{}\n{}, and its code went from {} to {} bytes. The whole program is confirmed at {} by "
      "{}{}.",
      what_changed(function), timed ? fmt::format(": {:.2f}x", function.speedup) : "", share,
      function.bytes_before, function.bytes_after, with_interval(result.speedup), result.metric,
      timed ? "" : "; inlining moved time between functions, so none has a gain of its own")};
}

Table decision_table(const HotFunction& function) {
  Table table{.kinds = "<$<><>",
              .titles = {"Transform", "Place", "LLVM's decision", "Its cost", "Ours", "Its cost"}};
  const auto cost = [](std::optional<double> value) {
    return value ? Cell(fmt::format("{:.3g}", *value), value) : "-";
  };
  std::vector<DecisionPair> pairs = changed_decisions(function);
  if (pairs.empty()) pairs = function.decisions;
  for (const DecisionPair& pair : pairs) {
    table.rows.push_back({pair.transform, place_text(pair.file, pair.line), pair.llvm,
                          cost(pair.llvm_cost), pair.ours, cost(pair.our_cost)});
  }
  return table;
}

std::string meaning_of_costs(const HotFunction& function) {
  static const std::map<std::string, std::string> meanings = {
      {"loop-vectorize",
       "A loop's cost is what LLVM's tables charge for one iteration of the source."},
      {"early-exit", "A loop's cost is what LLVM's tables charge for one iteration of the source."},
      {"slp",
       "SLP's cost is what its trees add to that of scalar code, so LLVM expects a gain below 0."},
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
    table.rows.push_back(
        {describe_setting(setting, setting.value), or_none(same.in_source), or_none(same.flags)});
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

void add_explanation(const StoreReader& store, const Job& job, const HotFunction& function,
                     Document& document) {
  document.emplace_back(headline(*job.tune, function));
  document.emplace_back(decision_table(function));
  if (const std::string meaning = meaning_of_costs(function); !meaning.empty())
    document.emplace_back(Paragraph{meaning, Tone::kQuiet});
  add_equivalents(job, function, document);
  const std::optional<Evidence> evidence = store.evidence(job.id, function.unit, function.symbol);
  if (!evidence || evidence->loop_before.empty()) return;
  document.emplace_back(Paragraph{"Its hot loop, with LLVM's decisions (-) and with ours (+):"});
  document.emplace_back(difference(*evidence));
}

}  // namespace truecost
