#include "client/cli/report/quantities.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "support/error.h"

namespace truecost {
namespace {

constexpr int kMinute = 60;
constexpr int kHour = 60 * kMinute;
constexpr int kLongestHours = 720;

/// Takes the blanks around it too.
std::optional<double> take_number(std::string_view& text) {
  const auto skip_blanks = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  };
  skip_blanks();
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || !std::isfinite(value) || std::signbit(value)) return std::nullopt;
  text.remove_prefix(end - text.begin());
  skip_blanks();
  return value;
}

std::optional<double> sum_of_units(std::string_view text) {
  static const std::map<std::string_view, double> units = {
      {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", kMinute}, {"min", kMinute}, {"h", kHour}};
  double seconds = 0;
  for (bool first = true; first || !text.empty(); first = false) {
    const std::optional<double> number = take_number(text);
    if (!number || (first && text.empty())) return number;
    const auto unit = units.find(text.substr(0, text.find_first_of(" .0123456789")));
    if (unit == units.end()) return std::nullopt;
    seconds += *number * unit->second;
    text.remove_prefix(unit->first.size());
  }
  return seconds;
}

}  // namespace

double parse_duration(std::string_view option, std::string_view text) {
  const std::optional<double> seconds = sum_of_units(text);
  if (!seconds) throw Error("{} takes a duration such as 90s, 5m or 1h, not '{}'", option, text);
  if (*seconds <= 0 || *seconds > kLongestHours * kHour) {
    throw Error("{} must be above zero and at most {}h, not '{}'", option, kLongestHours, text);
  }
  return *seconds;
}

double parse_fraction(std::string_view option, std::string_view text) {
  std::string_view rest = text;
  const std::optional<double> number = take_number(rest);
  const double whole = rest == "%" ? 100 : 1;
  if (!number || (rest != "%" && !rest.empty()) || *number >= whole) {
    throw Error("{} takes a fraction below 1, such as 0.02 or 2%, not '{}'", option, text);
  }
  return *number / whole;
}

double parse_growth(std::string_view option, std::string_view text) {
  std::string_view rest = text;
  const std::optional<double> number = take_number(rest);
  // A bare 2 could mean twice as much, or 200% more.
  if (!number || rest != "%") {
    throw Error("{} takes a percentage, such as 10% or 200%, not '{}'", option, text);
  }
  return *number / 100;
}

double parse_weight(std::string_view option, std::string_view text) {
  std::string_view rest = text;
  const std::optional<double> number = take_number(rest);
  if (!number || !rest.empty() || *number == 0) {
    throw Error("{} takes a number above zero, not '{}'", option, text);
  }
  return *number;
}

std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < least || count > most) {
    throw Error("{} takes a whole number from {} to {}, not '{}'", option, least, most, text);
  }
  return count;
}

std::string format_duration(double seconds) {
  const long whole = std::lround(std::max(seconds, 0.0));
  if (whole < kMinute) return fmt::format("{}s", whole);
  if (whole < kHour) return fmt::format("{}m{:02}s", whole / kMinute, whole % kMinute);
  return fmt::format("{}h{:02}m", whole / kHour, whole % kHour / kMinute);
}

std::string format_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string format_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace truecost
