#include "daemon/store/assignments.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <iterator>

namespace truecost {
namespace {

bool is_quoted(const std::string& word) {
  static const RE2 quoted(R"re((?s)'[^']*'|"(?:[^"\\]|\\.)*")re", RE2::Latin1);
  return RE2::FullMatch(word, quoted);
}

std::string unquoted(const std::string& word) {
  return is_quoted(word) ? word.substr(1, word.size() - 2) : word;
}

bool is_only_expansion(const std::string& value) {
  static const RE2 expansions(R"re((?s)(?:"|\$\w+|\$\{\w+\}|\$\(.*\)|`.*`)*)re", RE2::Latin1);
  return RE2::FullMatch(value, expansions);
}

}  // namespace

std::vector<Assignment> assignments_in(std::string_view command) {
  static const RE2 token(
      R"re((?s)([;&|()\n])|((?:\$\([^)]*\)|`[^`]*`|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[^\s;&|()<>])+))re",
      RE2::Latin1);
  static const RE2 assignment(R"((?s)([A-Za-z_]\w*)[+:?]?=(.*))", RE2::Latin1);
  static const RE2 keyword(R"([{!]|if|then|elif|else|while|until|do|time|\\\n)");
  static const RE2 takes_variables(R"((?:\S*/)?(?:env|export|declare|local|readonly|sudo|g?make))",
                                   RE2::Latin1);
  static const RE2 takes_script(R"(-\w*c|eval)");

  std::vector<Assignment> all;
  bool at_start = true;
  bool after_taker = false;
  bool is_script = false;
  re2::StringPiece rest(command.data(), command.size());
  for (std::string separator, word; RE2::FindAndConsume(&rest, token, &separator, &word);) {
    Assignment found;
    const bool is_assignment =
        !is_script && RE2::FullMatch(unquoted(word), assignment, &found.name, &found.value);
    const auto is_lower = [](unsigned char letter) { return std::islower(letter) != 0; };
    if (is_assignment && (at_start || after_taker || std::ranges::none_of(found.name, is_lower))) {
      if (!is_only_expansion(found.value)) all.push_back({found.name, unquoted(found.value)});
    } else if (is_quoted(word)) {
      std::ranges::move(assignments_in(unquoted(word)), std::back_inserter(all));
    }
    at_start = word.empty() || (at_start && (is_assignment || RE2::FullMatch(word, keyword)));
    after_taker = !word.empty() && (after_taker || RE2::FullMatch(word, takes_variables));
    is_script = RE2::FullMatch(word, takes_script);
  }
  return all;
}

}  // namespace truecost
