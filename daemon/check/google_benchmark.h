// Reads what a Google Benchmark program prints with --benchmark_format=json.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

struct BenchmarkReport {
  /// Each benchmark's real time for one iteration.
  std::vector<double> seconds;
  /// The output, with the JSON replaced by the lines that should be the same in every run: each
  /// benchmark's name, label, error and counters.
  std::string stable_text;
  /// Each counter's values, in all benchmarks.
  std::map<std::string, std::multiset<std::string>> counters;
  /// There is more in stable_text than names.
  bool has_results = false;
};

/// Nothing unless the output holds such a report.
std::optional<BenchmarkReport> read_google_benchmark(
    std::string_view output, const std::set<std::string>& ignored_counters = {});

}  // namespace truecost
