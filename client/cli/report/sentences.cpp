#include "client/cli/report/sentences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/cli/report/wording.h"
#include "models/plan/knobs.h"

namespace truecost {
namespace {

constexpr std::size_t kDecisionsInBrief = 2;

struct Phrase {
  Phrase(const char* summary, const char* plain) : summary(summary), plain(plain) {}

  RE2 summary;
  const char* plain;
};

bool is_vectorizer(const std::string& transform) {
  return transform == "loop-vectorize" || transform == "early-exit";
}

std::string first_match(const auto& phrases, const std::string& summary,
                        const std::string& otherwise) {
  for (const Phrase& phrase : phrases) {
    std::string plain;
    if (RE2::Extract(summary, phrase.summary, phrase.plain, &plain)) return plain;
  }
  return otherwise;
}

/// Any summary but a width is the start of one of LLVM's remarks.
std::string on_vectors(const std::string& summary) {
  static const std::array<Phrase, 9> phrases = {{
      {R"(^width 1, interleave (\d+))", R"(has no vectors, and does \1 turns at a time)"},
      {R"(^width (\d+), interleave 1$)", R"(uses vectors of \1 elements)"},
      {R"(^width (\d+), interleave (\d+))", R"(uses vectors of \1 elements, \2 at a time)"},
      {"(?i)cost|beneficial", "has no vectors, as LLVM expects no gain"},
      {"(?i)floating", "has no vectors, as they would reorder a floating-point sum"},
      {"(?i)dependen|bounds|memory op", "has no vectors, as its memory accesses may overlap"},
      {"(?i)call", "has no vectors, as it holds a call"},
      {"(?i)iterations|exit|control flow|switch",
       "has no vectors, as its way or its end is not known ahead"},
      {"(?i)reduction|outside the loop|recurrence",
       "has no vectors, as each turn needs the last one's result"},
  }};
  return first_match(phrases, summary, "has no vectors");
}

std::string subject_of(const DecisionPair& pair) {
  std::string noun;
  if (is_vectorizer(pair.transform) || pair.transform == "unroll" ||
      pair.transform == "scalar-loop")
    noun = "loop";
  if (pair.transform == "loop-nest") noun = "loop nest";
  if (pair.transform == "select") noun = "condition";
  if (noun.empty() || pair.site.empty()) return "It";
  return pair.line == 0 ? "A " + noun
                        : fmt::format("The {} at {}", noun, place_text(pair.file, pair.line));
}

bool is_in_both(const DecisionPair& pair) { return !pair.llvm.empty() && !pair.ours.empty(); }

bool follows_from(const DecisionPair& pair, const Override& setting) {
  if (!setting.site.empty()) return pair.site == setting.site;
  return setting.knob->transform.empty() || setting.knob->transform == pair.transform;
}

std::string effect_sentence(const HotFunction& function, const Override& setting) {
  const auto pair = std::ranges::find(function.decisions, setting.site, &DecisionPair::site);
  const bool has_place =
      !setting.site.empty() && pair != function.decisions.end() && pair->line > 0;
  return fmt::format("{} {}.",
                     has_place ? fmt::format("At {} it", place_text(pair->file, pair->line)) : "It",
                     effect_of(setting.knob, setting.value));
}

}  // namespace

std::string in_plain_words(const std::string& transform, const std::string& summary) {
  static const std::array<Phrase, 25> phrases = {{
      {"^not unrolled$", "is not unrolled"},
      {"^peeled 1$", "has its first turn split off"},
      {R"(^peeled (\d+))", R"(has its first \1 turns split off)"},
      {"^unrolled all", "is unrolled completely"},
      {R"(^unrolled by (\d+))", R"(is unrolled \1 times)"},
      {"^inlined (.*)", R"(inlines \1)"},
      {"^kept the call of (.*)", R"(calls \1)"},
      {"^conditional move$", "is a conditional move"},
      {"^branch, mostly", "is a branch"},
      {"^left (to the code generator|as written)$", R"(is left \1)"},
      {"^0 vectorized", "packs no statements into vectors"},
      {"^1 vectorized", "packs one group of statements into vectors"},
      {R"(^(\d+) vectorized)", R"(packs \1 groups of statements into vectors)"},
      {R"(^folded, (\d+) of)", R"(simplifies its vector code, and narrows \1 kinds of operation)"},
      {"^no fold", "leaves its vector code as it first was"},
      {R"(^(tiles of \d+|no tiles), (\d+) of)",
       R"(multiplies matrices with \1, and \2 vector dot products)"},
      {"^interchanged$", "has its loops swapped"},
      {R"(^unrolled and jammed by (\d+))", R"(does \1 outer turns in each inner loop)"},
      {R"(^Polly, tiles of (\d+))", R"(is reordered in tiles of \1)"},
      {"^Polly, no tiles", "is reordered"},
      {"^distributed a loop", "has a loop split in two"},
      {R"(^loops aligned to (\d+))", R"(starts its loops at multiples of \1 bytes)"},
      {"^loops aligned by", "aligns its loops as usual"},
      {"^compiled without", "is compiled without its profile"},
      {"^profile used", "uses its profile only to decide what to inline"},
  }};
  if (summary == "switched off") {
    const Transform* known = find_transform(transform);
    return fmt::format("goes without {}", known != nullptr ? known->in_plain_words : transform);
  }
  return is_vectorizer(transform) ? on_vectors(summary) : first_match(phrases, summary, summary);
}

std::string sweep_decision(const std::string& transform, const std::string& summaries) {
  static const RE2 item("(.+?)(?:; |$)");
  std::vector<std::string> all;
  re2::StringPiece rest(summaries);
  for (std::string summary; RE2::Consume(&rest, item, &summary);)
    all.push_back(summary.ends_with(" more") ? summary : in_plain_words(transform, summary));
  return fmt::to_string(fmt::join(all, "; "));
}

std::string side_of(const DecisionPair& pair, bool ours) {
  const std::string& summary = ours ? pair.ours : pair.llvm;
  if (!summary.empty()) return in_plain_words(pair.transform, summary);
  return pair.transform == "select" ? "is a branch" : "is left as written";
}

std::vector<DecisionPair> changed_decisions(const HotFunction& function) {
  std::set<std::array<std::string, 3>> seen;
  std::vector<DecisionPair> changed;
  for (const DecisionPair& pair : function.decisions) {
    const bool is_steered =
        !pair.site.empty() && std::ranges::count(function.settings, pair.site, &Override::site) > 0;
    const std::array words = {subject_of(pair), side_of(pair, false), side_of(pair, true)};
    if ((is_in_both(pair) || is_steered) && words[1] != words[2] && seen.insert(words).second)
      changed.push_back(pair);
  }
  return changed;
}

std::vector<std::string> sentences_on(const HotFunction& function) {
  if (function.inlined) return {"It is now inlined into its callers."};
  std::vector<std::string> all;
  const auto add = [&](std::string sentence) {
    if (std::ranges::count(all, sentence) == 0) all.push_back(std::move(sentence));
  };
  const std::vector<DecisionPair> changed = changed_decisions(function);
  for (const Override& setting : function.settings) {
    std::size_t said = 0;
    // What such a knob does is not in any summary, or is said better by itself.
    const bool speaks_for_itself = setting.knob->knows_llvm_value() ||
                                   setting.knob == knob::kSelectForm || setting.knob->needs_profile;
    for (const DecisionPair& pair : changed) {
      if (speaks_for_itself || !is_in_both(pair) || !follows_from(pair, setting) ||
          ++said > kDecisionsInBrief)
        continue;
      std::string now = side_of(pair, true);
      if (!RE2::Replace(&now, "^is not ", "is no longer "))
        RE2::Replace(&now, "^(is )?", R"(\1now )");
      add(fmt::format("{} {}; without the plan it {}.", subject_of(pair), now,
                      side_of(pair, false)));
    }
    if (said == 0) add(effect_sentence(function, setting));
  }
  if (all.empty()) add("Its code follows from the profile, or from a change to another function.");
  return all;
}

std::string decisions_text(const HotFunction& function, bool ours) {
  if (ours && !function.changed && !function.inlined) return "the same";
  std::vector<DecisionPair> pairs = changed_decisions(function);
  const bool is_plain = std::ranges::none_of(
      function.settings, [](const Override& each) { return each.knob->knows_llvm_value(); });
  if (ours && (pairs.empty() || function.inlined || !is_plain))
    return sentences_on(function).front();
  if (pairs.empty() && !function.decisions.empty()) pairs = {function.decisions.front()};
  pairs.resize(std::min(pairs.size(), kDecisionsInBrief));
  std::vector<std::string> lines;
  lines.reserve(pairs.size());
  for (const DecisionPair& pair : pairs)
    lines.push_back(subject_of(pair) + ' ' + side_of(pair, ours) + '.');
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string rule_in_words(const OverrideKey& rule, int value) {
  std::string code = rule.knob->scope == Scope::kSite ? "loop" : "function";
  if (rule.knob->transform == "inline") code = "callee";
  return fmt::format(
      "{}, the code {}.",
      rule.when.empty() ? "Everywhere" : fmt::format("For a {} with {}", code, in_words(rule.when)),
      effect_of(rule.knob, value));
}

}  // namespace truecost
