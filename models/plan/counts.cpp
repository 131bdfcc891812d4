#include "models/plan/counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/error.h"

namespace truecost {
namespace {

constexpr std::string_view kThousands = "kMGTP";
constexpr std::string_view kSpace = " \t\r\n";

std::string number_text(std::uint64_t count) {
  count = std::min(count, Counts::kMost);
  std::uint64_t step = 1;
  while (count >= 100 * step) step *= 10;
  count = (count + (step / 2)) / step * step;
  auto rounded = static_cast<double>(count);
  std::string suffix;
  for (std::size_t next = 0; rounded >= 1000; ++next) {
    rounded /= 1000;
    suffix = kThousands[next];
  }
  return fmt::format("{:.3g}{}", rounded, suffix);
}

[[noreturn]] void refuse(std::string_view part, std::string_view wanted) {
  constexpr std::size_t kLongestQuote = 40;
  throw Error("the counts have '{}' where {} should be", part.substr(0, kLongestQuote), wanted);
}

std::uint64_t parse_number(std::string_view word) {
  const std::size_t power = word.empty() ? std::string_view::npos : kThousands.find(word.back());
  const bool has_suffix = power != std::string_view::npos;
  const char* end = word.end() - (has_suffix ? 1 : 0);
  double number = -1;
  if (std::from_chars(word.begin(), end, number, std::chars_format::fixed).ptr != end) number = -1;
  if (has_suffix) number *= std::pow(1000, power + 1);
  if (std::isnan(number) || number < 0 || number > static_cast<double>(Counts::kMost))
    refuse(word, "a count from 0 to 1P");
  return std::llround(number);
}

/// Takes what comes before the next separator off the text.
std::string_view take(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  const std::string_view part = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

Counts::Ways parse_ways(std::string_view text) {
  Counts::Ways ways;
  for (std::string_view word; !(word = take(text, kSpace)).empty();) {
    const std::size_t sign = word.find('=');
    ways.push_back(
        {.value = std::string(sign == std::string_view::npos ? "" : word.substr(0, sign)),
         .count = parse_number(word.substr(sign + 1))});
  }
  return ways;
}

}  // namespace

std::string counts_text(const Counts& counts) {
  std::string text =
      fmt::format("hot {}; calls {}", number_text(counts.hot), number_text(counts.calls));
  for (const auto& [number, ways] : counts.sites) {
    text += fmt::format("; {}:", number);
    for (const auto& [value, count] : ways)
      text += ' ' + (value.empty() ? "" : value + '=') + number_text(count);
  }
  return text;
}

Counts parse_counts(std::string_view text) {
  Counts counts;
  while (!text.empty()) {
    std::string_view part = take(text, ";");
    const std::string_view head = take(part, ": \t");
    if (head.empty() && part.empty()) continue;
    Counts::Ways ways = parse_ways(part);
    unsigned number = 0;
    const auto [end, error] = std::from_chars(head.data(), head.data() + head.size(), number);
    if (error == std::errc() && end == head.data() + head.size()) {
      counts.sites[number] = std::move(ways);
    } else if (head != "hot" && head != "calls") {
      refuse(head, "'hot', 'calls' or a site's number");
    } else if (ways.size() != 1) {
      refuse(part, "one count");
    } else {
      (head == "hot" ? counts.hot : counts.calls) = std::max<std::uint64_t>(ways[0].count, 1);
    }
  }
  return counts;
}

bool is_plain_value(std::string_view value) {
  return std::ranges::all_of(value, [](char letter) {
    return letter > ' ' && letter <= '~' && letter != ';' && letter != '=';
  });
}

std::uint64_t total_of(const Counts::Ways& ways) {
  std::uint64_t total = 0;
  for (const Counts::Way& way : ways) total = std::min(total + way.count, 1000 * Counts::kMost);
  return total;
}

}  // namespace truecost
