#include "daemon/profile/loop_regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace truecost {
namespace {

// With less, a part's time cannot be told from one run.
constexpr std::uint32_t kFewestSamplesInPart = 12;
constexpr std::size_t kMostParts = 512;

bool is_call(const SiteLog& site) { return site.id.starts_with("call:"); }
bool is_loop(const SiteLog& site) { return !is_call(site) && !site.id.starts_with("select:"); }

/// Numbers the lines of loops, so that loops which share a line share a number.
std::map<SourceLine, std::size_t> group_lines(const FunctionLog& log) {
  std::map<SourceLine, std::size_t> groups;
  std::size_t next = 0;
  for (const SiteLog& site : log.sites) {
    if (!is_loop(site)) continue;
    const std::size_t own = next++;
    std::set<std::size_t> met;
    for (const SourceLine& line : site.lines) {
      met.insert(groups.try_emplace(line, own).first->second);
    }
    met.erase(own);
    if (met.empty()) continue;
    for (auto& [line, group] : groups) group = met.contains(group) ? own : group;
  }
  return groups;
}

std::optional<std::size_t> innermost_match(const std::map<SourceLine, std::size_t>& numbers,
                                           const std::vector<SourceLine>& frames) {
  for (const SourceLine& frame : frames) {
    if (const auto found = numbers.find(frame); found != numbers.end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace

LoopRegions::LoopRegions(const Program& baseline, const std::vector<Region>& functions) {
  for (const Region& region : functions) functions_.push_back({.region = region});
  LineTables tables(*baseline.snapshot);
  for (std::size_t i = 0; i < functions.size(); ++i)
    split(baseline, i, tables.of(functions[i].image));
}

void LoopRegions::split(const Program& baseline, std::size_t function, const SourceLines& tables) {
  if (baseline.logs[function].empty()) return;
  const std::map<SourceLine, std::size_t> groups = group_lines(baseline.logs[function].front());
  std::map<std::size_t, std::uint32_t> samples;
  for (const auto& [offset, count] : baseline.samples[function]) {
    if (const auto group = innermost_match(groups, tables.at(offset))) samples[*group] += count;
  }
  std::erase_if(samples, [](const auto& group) { return group.second < kFewestSamplesInPart; });
  if (samples.size() < 2 || size() + samples.size() > kMostParts) return;

  std::map<std::size_t, std::size_t> parts;
  for (const auto& [group, count] : samples) {
    parts[group] = functions_.size() + size();
    owners_.push_back(function);
  }
  for (const auto& [line, group] : groups) {
    if (parts.contains(group)) functions_[function].part_by_line[line] = parts[group];
  }
}

std::size_t LoopRegions::function_of(std::size_t region) const {
  const bool is_part = region >= functions_.size() && region < functions_.size() + size();
  return is_part ? owners_[region - functions_.size()] : region;
}

std::optional<std::size_t> LoopRegions::part_of(std::size_t function, const SiteLog& site) const {
  if (size() == 0 || is_call(site)) return std::nullopt;
  return innermost_match(functions_[function].part_by_line, site.lines);
}

Codes LoopRegions::codes(const Program::Logs& logs, const Plan& plan) const {
  std::map<std::size_t, std::string> texts;
  for (const std::size_t function : std::set(owners_.begin(), owners_.end())) {
    if (logs[function].empty()) continue;
    const FunctionLog& log = logs[function].front();
    std::string& shared = texts[function] = log.fingerprint;
    for (const auto& [key, value] : plan) {
      if (key.site.empty() && (key.function.empty() || key.function == log.name)) {
        shared += describe_setting(key, value);
      }
    }
    std::map<std::string, std::size_t> part_by_site;
    for (const SiteLog& site : log.sites) {
      if (const auto part = part_of(function, site)) part_by_site[site.id] = *part;
    }
    for (const Decision& decision : log.decisions) {
      const auto part = part_by_site.find(decision.site);
      if (part == part_by_site.end()) continue;
      texts[part->second] +=
          fmt::format("{} {};", decision.summary, decision.predicted_cost.value_or(0));
    }
  }
  Codes all(size());
  for (std::size_t i = 0; i < size(); ++i) {
    if (!texts.contains(owners_[i])) continue;
    const std::string text = texts[owners_[i]] + texts[functions_.size() + i];
    all[i] = fmt::format("{:x}", std::hash<std::string>()(text));
  }
  return all;
}

std::vector<Program::Stretches> LoopRegions::locate(const Snapshot& snapshot) const {
  std::vector<Program::Stretches> all(functions_.size());
  LineTables tables(snapshot);
  for (const std::size_t function : std::set(owners_.begin(), owners_.end())) {
    const auto& [region, part_by_line] = functions_[function];
    const SourceLines& lines = tables.of(region.image);
    for (const Symbol& symbol : snapshot.images().at(region.image).functions()) {
      if (symbol.name != region.symbol || symbol.unit != region.local_unit) continue;
      all[function][symbol.file_offset] = function;
      for (const std::uint64_t offset : lines.changes_in(symbol.file_offset, symbol.size)) {
        const std::vector<SourceLine> frames = lines.at(offset);
        const std::optional<std::size_t> part = innermost_match(part_by_line, frames);
        // What a transform adds has no line, and belongs with the code before it.
        if (part || (!frames.empty() && frames.front().line != 0)) {
          all[function][offset] = part.value_or(function);
        }
      }
    }
  }
  return all;
}

}  // namespace truecost
