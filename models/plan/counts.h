// How often a function's code ran, and the text in which a plan holds that:
//
//   hot 33k; calls 1.2M; 0: 1.2M 0; 3: square=40k *=12; 4: 8=900 16=50
//
// A site is a branch, switch, select, indirect call or memory operation of varying size, numbered
// through the function.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

struct Counts {
  /// One way that a site went.
  struct Way {
    /// A callee, a size, or kOthers. Empty for a branch, whose ways are all listed in their order.
    std::string value;
    std::uint64_t count = 0;

    bool operator==(const Way&) const = default;
  };
  using Ways = std::vector<Way>;

  static constexpr std::string_view kOthers = "*";
  static constexpr std::uint64_t kMost = 1'000'000'000'000'000;

  /// Code that ran at least so often did 99% of the program's work.
  std::uint64_t hot = 1;
  std::uint64_t calls = 0;
  std::map<unsigned, Ways> sites;

  bool operator==(const Counts&) const = default;
};

/// Rounded to two digits.
std::string counts_text(const Counts& counts);
/// Throws Error, which quotes the part at fault.
Counts parse_counts(std::string_view text);
/// Whether the text can hold it.
bool is_plain_value(std::string_view value);

std::uint64_t total_of(const Counts::Ways& ways);

/// A value table in a counting build has the site's total, and then so many pairs of value and
/// count.
inline constexpr unsigned kValueSlots = 61;
/// A file of counters is a multiple of every page size.
inline constexpr std::uint64_t kCounterFileStep = 65536;

}  // namespace truecost
