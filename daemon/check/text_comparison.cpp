#include "daemon/check/text_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "support/printable.h"

namespace truecost {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

struct Positions {
  std::size_t expected = 0;
  std::size_t actual = 0;
};

struct Number {
  double value = 0;
  std::size_t end = 0;
};

bool is_word_character(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_';
}

/// The number that starts at `at`, after any padding. Digits inside a word, as in a hash, are none.
std::optional<Number> number_at(std::string_view text, std::size_t at) {
  constexpr std::size_t kLongest = 400;  // printf's %f of the largest double
  const std::size_t start = text.find_first_not_of(' ', at);
  if (start == kNone) return std::nullopt;
  const bool is_signed = text[start] == '-' || text[start] == '+';
  if (!is_signed && start > 0 && is_word_character(text[start - 1])) return std::nullopt;

  const std::size_t first = start + (text[start] == '+' ? 1 : 0);
  const std::string_view rest = text.substr(first, kLongest);
  std::string digits(rest.substr(0, rest.find_first_not_of("0123456789+-.eEdD")));
  // Fortran writes the exponent of a double with D.
  std::ranges::replace(digits, 'D', 'E');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc()) return std::nullopt;
  const auto length = static_cast<std::size_t>(end - digits.data());
  // A hash can begin with digits too. A unit, as in "12ms", is no part of one.
  const auto word_end = std::ranges::find_if_not(rest, is_word_character);
  const bool is_hash =
      word_end > rest.begin() + length &&
      std::all_of(rest.begin(), word_end, [](unsigned char digit) { return std::isxdigit(digit); });
  return is_hash ? std::nullopt : std::optional(Number{value, first + length});
}

/// Past one character, or past a whole run of blanks so that it is scanned only once.
std::size_t next_position(std::string_view text, std::size_t at) {
  return text[at] == ' ' ? std::min(text.find_first_not_of(' ', at), text.size()) : at + 1;
}

std::optional<Positions> mismatch_beyond(double tolerance, std::string_view expected,
                                         std::string_view actual) {
  Positions at;
  while (at.expected < expected.size() && at.actual < actual.size()) {
    const std::optional<Number> left = number_at(expected, at.expected);
    const std::optional<Number> right = left ? number_at(actual, at.actual) : std::nullopt;
    if (right) {
      const double scale = std::max(std::abs(left->value), std::abs(right->value));
      if (std::abs(left->value - right->value) > tolerance * scale) return at;
      at = {left->end, right->end};
      continue;
    }
    const std::size_t size = next_position(expected, at.expected) - at.expected;
    if (expected.substr(at.expected, size) != actual.substr(at.actual, size)) return at;
    at = {at.expected + size, at.actual + size};
  }
  if (at.expected == expected.size() && at.actual == actual.size()) return std::nullopt;
  return at;
}

/// The line that holds `at`; of a long one, the part around it.
std::string excerpt(std::string_view text, std::size_t at) {
  constexpr std::size_t kReach = 80;
  const std::size_t line_start = text.substr(0, at).rfind('\n') + 1;
  if (line_start == text.size()) return "(nothing more)";
  const std::size_t line_end = std::min(text.find('\n', at), text.size());
  const std::size_t start = std::max(line_start, at - std::min(at, kReach));
  const std::size_t end = std::min(line_end, at + kReach);
  return fmt::format("{}{}{}{}", start > line_start ? "..." : "",
                     printable(text.substr(start, end - start)), end < line_end ? "..." : "",
                     at == text.size() ? "(nothing more)" : "");
}

std::string bytes_at(std::string_view bytes, std::size_t at) {
  std::string shown;
  for (const unsigned char byte : bytes.substr(at, 16)) shown += fmt::format("{:02x} ", byte);
  return fmt::format("{}({} bytes in all)", shown, bytes.size());
}

}  // namespace

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char byte) {
    return byte < ' ' && (byte < '\a' || byte > '\r') && byte != '\033';
  });
}

std::string overwrite_lines(std::string_view text) {
  constexpr std::string_view kEraseToEnd = "\033[K";
  std::string shown;
  std::size_t line_start = 0;
  std::size_t cursor = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r') {
      cursor = line_start;
    } else if (text[at] == '\n') {
      shown += '\n';
      cursor = line_start = shown.size();
    } else if (text[at] == '\033' && text.substr(at).starts_with(kEraseToEnd)) {
      shown.resize(cursor);
      at += kEraseToEnd.size() - 1;
    } else {
      if (cursor == shown.size()) shown += ' ';
      shown[cursor++] = text[at];
    }
  }
  return shown;
}

std::optional<std::string> first_difference(std::string_view name, std::string_view expected,
                                            std::string_view actual, double tolerance) {
  if (expected == actual) return std::nullopt;
  const auto common =
      static_cast<std::size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  if (!is_text(expected)) {
    return fmt::format("{} differs at byte {}\n  baseline: {}\n  this run: {}", name, common,
                       bytes_at(expected, common), bytes_at(actual, common));
  }
  const std::optional<Positions> at =
      tolerance > 0 ? mismatch_beyond(tolerance, expected, actual) : Positions{common, common};
  if (!at) return std::nullopt;
  return fmt::format("{} differs in line {}\n  baseline: {}\n  this run: {}", name,
                     std::ranges::count(expected.substr(0, at->expected), '\n') + 1,
                     excerpt(expected, at->expected), excerpt(actual, at->actual));
}

}  // namespace truecost
