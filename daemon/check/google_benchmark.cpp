#include "daemon/check/google_benchmark.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace truecost {
namespace {

using Json = nlohmann::json;

/// Timings and bookkeeping, as opposed to what the benchmark computed.
bool is_about_the_run(const std::string& key) {
  static const std::set<std::string_view> keys = {
      "name",        "run_name",         "run_type", "family_index", "per_family_instance_index",
      "repetitions", "repetition_index", "threads",  "iterations",   "real_time",
      "cpu_time",    "time_unit"};
  return keys.contains(key) || key.ends_with("_per_second");
}

double real_seconds(const Json& benchmark) {
  static const std::map<std::string, double> units = {
      {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto unit = units.find(benchmark.value("time_unit", "ns"));
  return unit == units.end() ? 0 : benchmark.value("real_time", 0.0) * unit->second;
}

BenchmarkReport summarize(const Json& benchmarks, const std::set<std::string>& ignored) {
  BenchmarkReport report;
  std::vector<double> medians;
  // Sorted, since repetitions can be run in a random order.
  std::multiset<std::string> lines;
  for (const Json& benchmark : benchmarks) {
    const auto name = benchmark.at("name").get<std::string>();
    lines.insert(name + '\n');
    const std::string aggregate = benchmark.value("aggregate_name", "");
    if (aggregate == "median") medians.push_back(real_seconds(benchmark));
    if (!aggregate.empty()) continue;
    report.seconds.push_back(real_seconds(benchmark));
    for (const auto& [key, value] : benchmark.items()) {
      if (is_about_the_run(key) || !value.is_primitive() || ignored.contains(key)) continue;
      if (value.is_number()) report.counters[key].insert(name + value.dump());
      lines.insert(fmt::format("{} {}: {}\n", name, key, value.dump()));
      report.has_results = true;
    }
  }
  if (!medians.empty() && report.seconds.empty()) report.seconds = medians;
  // A benchmark that was skipped, or optimized away, has no time.
  std::erase_if(report.seconds, [](double seconds) { return seconds <= 0; });
  for (const std::string& line : lines) report.stable_text += line;
  return report;
}

}  // namespace

std::optional<BenchmarkReport> read_google_benchmark(
    std::string_view output, const std::set<std::string>& ignored_counters) {
  static const RE2 opening(R"((\{\s*"context"\s*:))", RE2::Latin1);
  // The library writes these bare, which JSON does not allow.
  static const RE2 not_finite(R"re((?m)": (-?(?:NaN|Infinity))(,?)$)re", RE2::Latin1);
  re2::StringPiece start;
  if (!RE2::PartialMatch({output.data(), output.size()}, opening, &start)) return std::nullopt;
  const std::string_view before = output.substr(0, start.data() - output.data());
  std::string rest(output.substr(before.size()));
  RE2::GlobalReplace(&rest, not_finite, R"(": "\1"\2)");

  try {
    std::istringstream stream(rest);
    Json document;
    stream >> document;
    BenchmarkReport report = summarize(document.at("benchmarks"), ignored_counters);
    const std::string own_text = std::string(before) + rest.substr(stream.tellg());
    report.has_results |= own_text.find_first_not_of(" \r\n") != std::string::npos;
    report.stable_text += own_text;
    return report;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace truecost
