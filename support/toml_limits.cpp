#include "support/toml_limits.h"

#include <algorithm>

#include "support/error.h"

namespace truecost {
namespace {

// A plan file has keys of one part and two levels of brackets.
constexpr int kMostLevels = 16;
// An exported plan of the largest size has fewer of both.
constexpr int kMostTables = 120'000;
constexpr int kMostValues = 2'000'000;

/// The place of the last quote of the string that starts at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string delimiter(text.substr(start, 3) == std::string(3, quote) ? 3 : 1, quote);
  std::size_t at = start + delimiter.size();
  while (at < text.size() && !text.substr(at).starts_with(delimiter)) {
    if (text[at] == '\n' && delimiter.size() == 1) return at - 1;
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  }
  if (delimiter.size() == 1) return at;
  // A long string's own text may end in quotes.
  return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
}

}  // namespace

void check_toml_limits(std::string_view text, const std::string& file) {
  std::size_t at = 0;
  const auto limit = [&](int count, int most, const char* what) {
    if (count <= most) return;
    throw Error("{}:{}: there may be at most {} {}", file,
                std::ranges::count(text.substr(0, at), '\n') + 1, most, what);
  };
  int brackets = 0;
  int dots = 0;
  int tables = 0;
  int values = 0;
  bool in_value = false;
  for (; at < text.size(); ++at) {
    switch (text[at]) {
      case '"':
      case '\'':
        at = end_of_string(text, at);
        continue;
      case '#':
        at = std::min(text.find('\n', at), text.size()) - 1;
        continue;
      case '.':
        limit(++dots + 1, kMostLevels, "parts in a key; put text in quotes");
        continue;
      case '[':
      case '{':
        limit(++brackets, kMostLevels, "levels of brackets");
        if (in_value) ++values;
        break;
      case ']':
      case '}':
        brackets = std::max(brackets - 1, 0);
        if (!in_value) tables += dots + (brackets == 0 ? 1 : 0);
        break;
      case '=':
        tables += dots;
        ++values;
        in_value = true;
        break;
      case ',':
        ++values;
        break;
      case '\n':
        in_value &= brackets > 0;
        break;
      default:
        continue;
    }
    dots = 0;
    limit(tables, kMostTables, "table headers and dots in keys");
    limit(values, kMostValues, "keys, brackets and commas");
  }
}

}  // namespace truecost
