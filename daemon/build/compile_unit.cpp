#include "daemon/build/compile_unit.h"

#include <algorithm>
#include <ranges>

#include "proto/marshal/marshal.h"
#include "support/files.h"

namespace truecost {

namespace fs = std::filesystem;

std::vector<UnitLog> read_logs(const fs::path& folder) {
  std::vector<UnitLog> logs;
  if (!fs::is_directory(folder)) return logs;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() != ".json") continue;
    logs.push_back(from_json<UnitLog>(read_file(entry.path()).value_or("")));
  }
  std::ranges::sort(logs, {}, &UnitLog::source);
  return logs;
}

void CompileUnit::update(const CompileReport& report, const PluginPlan& request) {
  report_ = report;
  outputs_.insert(report.outputs.begin(), report.outputs.end());
  built_with_ = request;
  stamps_.clear();
  logs_ = read_logs(report.log_directory);
  for (const UnitLog& log : logs_) {
    if (hot()) countable_.insert(log.countable.begin(), log.countable.end());
    // No other build has its functions.
    if (log.counters) continue;
    sets_fp_environment_ |= log.sets_fp_environment;
    if (!log.stamp.empty()) stamps_.insert(log.stamp);
    for (const FunctionLog& function : log.functions) {
      const std::hash<std::string> hash;
      const std::size_t fingerprint =
          std::hash<std::string_view>()(without_lines(function.fingerprint));
      const auto first = symbols_.try_emplace(hash(function.name), fingerprint).first;
      if (function.local) local_symbols_.insert(hash(function.name));
      fingerprints_vary_ |= hot() && first->second != fingerprint;
    }
    if (hot()) learn_fingerprints(log);
  }
  if (!hot()) logs_.clear();
  if (!request.watch.empty()) keep_bitcode();
  if (std::ranges::any_of(logs_, &UnitLog::awaits_link)) logs_before_link_ = logs_;
}

void CompileUnit::keep_bitcode() {
  constexpr std::uintmax_t kMostBytes = 64 << 20;
  for (const Source& source : compile().sources) {
    const fs::path file = report_.log_directory / (source.unit + ".bc");
    if (bitcode_.contains(source.unit) || !fs::exists(file) || fs::file_size(file) > kMostBytes)
      continue;
    bitcode_[source.unit] = read_file(file).value_or("");
  }
}

std::string CompileUnit::bitcode_of(const std::string& source) const {
  return bitcode_.contains(source) ? bitcode_.at(source) : "";
}

void CompileUnit::complete(const LinkLogs& link) {
  if (logs_before_link_.empty()) return;
  logs_.clear();
  for (const UnitLog& log : logs_before_link_) logs_.push_back(link.completed(log, watched_));
}

void CompileUnit::learn_fingerprints(const UnitLog& log) {
  const std::string unit = fs::path(log.source).filename();
  for (const FunctionLog& function : log.functions) {
    fingerprints_[{function.shared ? "" : unit, function.name}].insert(function.fingerprint);
    // An option may name a callee that was inlined everywhere, and so has no log of its own.
    for (const auto* offers : {&function.offers, &function.withheld}) {
      for (const Offer& offer : *offers) {
        const OverrideKey& named = offer.key;
        if (named.layer == Layer::kFunction && !named.fingerprint.empty()) {
          fingerprints_[{named.unit, named.function}].insert(named.fingerprint);
        }
      }
    }
  }
}

std::string CompileUnit::name() const {
  std::string names;
  for (const Source& source : compile().sources) {
    names += (names.empty() ? "" : ", ") + source.unit;
  }
  return names;
}

bool CompileUnit::has_source(const std::string& unit) const {
  return std::ranges::count(compile().sources, unit, &Source::unit) > 0;
}

std::string CompileUnit::source_of(const std::string& symbol, const std::string& likely) const {
  if (has_source(likely)) return likely;
  for (const Source& source : compile().sources) {
    if (fingerprints_.contains({source.unit, symbol})) return source.unit;
  }
  return compile().sources[0].unit;
}

bool CompileUnit::defines(const std::string& symbol) const {
  return symbols_.contains(std::hash<std::string>()(symbol));
}

bool CompileUnit::keeps_to_itself(const std::string& symbol) const {
  return local_symbols_.contains(std::hash<std::string>()(symbol));
}

std::optional<OverrideKey> CompileUnit::place_of(const std::string& symbol) const {
  for (const std::string& unit : {source_of(symbol, ""), std::string()}) {
    if (fingerprints_.contains({unit, symbol}))
      return OverrideKey{.unit = unit, .function = symbol};
  }
  return std::nullopt;
}

bool CompileUnit::has_code_of(const OverrideKey& key) const {
  if (!key.counts.empty()) return has_source(key.unit) && countable_.contains(key.fingerprint);
  if (const auto known = fingerprints_.find({key.unit, key.function}); known != fingerprints_.end())
    return std::ranges::any_of(known->second, std::bind_front(is_same_code, key.fingerprint));
  const std::hash<std::string> hash;
  const auto symbol = symbols_.find(hash(key.function));
  return symbol != symbols_.end() &&
         symbol->second == std::hash<std::string_view>()(without_lines(key.fingerprint)) &&
         (key.unit.empty() || has_source(key.unit));
}

Plan CompileUnit::bind(const Plan& plan, bool fp_as_flags_allow) const {
  Plan bound;
  if (!hot()) return bound;
  for (const auto& [loose, value] : plan) {
    OverrideKey key = loose;
    const auto add = [&, value = value](const std::string& fingerprint) {
      key.fingerprint = fingerprint;
      key.fp_as_flags_allow = true;
      const auto served = freed_.find(key);
      key.fp_as_flags_allow =
          fp_as_flags_allow || (served != freed_.end() && served->second == value);
      bound.emplace(key, value);
    };
    if (is_counts_choice(key)) {
      if (!counts_.contains(value)) continue;
      for (OverrideKey counts : counts_.at(value) | std::views::keys) {
        counts.fp_as_flags_allow |= fp_as_flags_allow;
        if (counts.unit == key.unit) bound.emplace(std::move(counts), 1);
      }
    } else if (key.layer == Layer::kFile) {
      for (const Source& source : compile().sources) {
        if (source.unit == key.unit) add(source.fingerprint());
      }
    } else if (const auto known = fingerprints_.find({key.unit, key.function});
               known != fingerprints_.end()) {
      std::ranges::for_each(known->second, add);
    }
  }
  return bound;
}

PluginPlan CompileUnit::request(const Plan& plan, bool fp_as_flags_allow, bool watched) const {
  PluginPlan request{bind(plan, fp_as_flags_allow)};
  if (!plan.empty()) request.overrides.insert(kept_.begin(), kept_.end());
  if (watched) request.watch.assign(watched_.begin(), watched_.end());
  return request;
}

bool CompileUnit::is_built_with(const PluginPlan& request) const {
  return built_with_ && built_with_->overrides == request.overrides &&
         (request.watch.empty() || built_with_->watch == request.watch);
}

bool CompileUnit::is_bare() const {
  return built_with_ && built_with_->overrides.empty() && built_with_->watch.empty();
}

}  // namespace truecost
