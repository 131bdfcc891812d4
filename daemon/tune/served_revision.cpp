#include "daemon/tune/served_revision.h"

#include <algorithm>

namespace truecost {
namespace {

OverrideKey loose(OverrideKey key) {
  if (!key.counts.empty()) return counts_choice_for(key.unit);
  key.fingerprint.clear();
  key.fp_as_flags_allow = false;
  return key;
}

bool is_served_to(const StoredOverride& entry, const CompileUnit& unit) {
  return entry.compiler == unit.compile().compiler &&
         entry.flags == flags_key(unit.compile().codegen_flags) &&
         (entry.unit.empty() || unit.has_source(entry.unit));
}

bool matches(const StoredOverride& entry, const CompileUnit& unit) {
  return is_served_to(entry, unit) &&
         (entry.layer == Layer::kFile ? unit.compile().is_reached_by(entry)
                                      : unit.has_code_of(entry));
}

}  // namespace

Plan served_counts(const ServedProject& project, const CompileUnit& unit) {
  Plan counts;
  for (const StoredOverride& entry : project.overrides) {
    if (!entry.counts.empty() && matches(entry, unit)) counts.emplace(entry, entry.value);
  }
  return counts;
}

ServedRevision::ServedRevision(std::map<const CompileUnit*, ServedProject> projects, Units& units,
                               const std::vector<Region>& regions, const Program::Logs& logs)
    : projects_(std::move(projects)), units_(units), reach_(regions.size()) {
  std::set<std::pair<std::string, std::string>> reached;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    for (const CompileUnit* copy : regions[i].copies) {
      const std::string file = copy->source_of(regions[i].symbol, regions[i].local_unit);
      reach_[i].insert({{file, ""}, {file, regions[i].symbol}, {"", regions[i].symbol}});
    }
    for (const FunctionLog& log : logs[i]) {
      for (const auto* offers : {&log.offers, &log.withheld}) {
        for (const Offer& offer : *offers) reach_[i].emplace(offer.key.unit, offer.key.function);
      }
    }
    reached.insert(reach_[i].begin(), reach_[i].end());
  }

  for (const auto& [unit, project] : projects_) {
    for (const StoredOverride& entry : project.overrides) {
      const bool is_counts = !entry.counts.empty();
      if ((is_counts || reached.contains({entry.unit, entry.function})) && matches(entry, *unit)) {
        measured_[loose(entry)] = is_counts ? kServedCounts : entry.value;
        measured_rows_[entry.id] = entry;
      } else if (is_outdated(entry, *unit) && !has_namesakes(entry, project.folder)) {
        outdated_.insert(entry.id);
        if (is_counts) outdated_counts_.insert(entry.id);
      }
    }
  }
  for (auto& [key, unit] : units) {
    if (!unit.hot()) continue;
    Plan kept;
    Plan freed;
    for (const StoredOverride& entry : projects_.at(&unit).overrides) {
      if (!is_served_to(entry, unit) || !entry.counts.empty()) continue;
      if (!measured_rows_.contains(entry.id)) {
        kept.emplace(entry, entry.value);
      } else if (entry.fp_as_flags_allow) {
        freed.emplace(entry, entry.value);
      }
    }
    unit.set_counts(kServedCounts, served_counts(projects_.at(&unit), unit));
    unit.set_served(std::move(kept), std::move(freed));
  }
}

// Under other definitions it may well be the same source, for a program that this build does not
// make.
bool ServedRevision::is_outdated(const StoredOverride& entry, const CompileUnit& unit) const {
  const std::vector<Source>& sources = unit.compile().sources;
  if (!is_served_to(entry, unit) ||
      (!entry.definitions.empty() && entry.definitions != sources.front().definitions))
    return false;
  const bool is_here =
      entry.layer == Layer::kFile
          ? std::ranges::any_of(sources,
                                [&](const Source& source) { return source.has_outdated(entry); })
          : !entry.counts.empty() || unit.defines(entry.function);
  return is_here &&
         std::ranges::none_of(units_, [&](const auto& any) { return matches(entry, any.second); });
}

bool ServedRevision::has_namesakes(const StoredOverride& entry,
                                   const std::filesystem::path& folder) {
  const auto [names, is_new] = source_names_.try_emplace(folder);
  if (is_new) {
    for (const std::filesystem::path& source : sources_under(folder))
      names->second.insert(source.filename());
  }
  return names->second.count(entry.unit) > 1;
}

std::set<std::int64_t> ServedRevision::jobs() const {
  std::set<std::int64_t> all;
  for (const auto& [id, entry] : measured_rows_) all.insert(entry.job);
  return all;
}

bool ServedRevision::bears_on(const OverrideKey& key, std::size_t function) const {
  return reach_.at(function).contains({key.unit, key.function});
}

PlanChange ServedRevision::keeping_only(const Plan& plan) const {
  PlanChange change;
  for (const auto& [id, entry] : measured_rows_) {
    if (!plan.contains(loose(entry))) change.withdrawn.insert(id);
  }
  return change;
}

PlanChange ServedRevision::replacing_by(const Plan& plan, const std::string& target,
                                        bool fp_as_flags_allow) const {
  PlanChange change = keeping_only({});
  change.withdrawn.insert(outdated_.begin(), outdated_.end());
  std::set<std::tuple<std::string, std::string, std::string, OverrideKey>> seen;
  for (const auto& [compile, unit] : units_) {
    const std::string flags = flags_key(compile.codegen_flags);
    for (const auto& [key, value] : unit.bind(plan, fp_as_flags_allow)) {
      const std::string& project = projects_.at(&unit).id;
      if (!seen.emplace(project, compile.compiler, flags, key).second) continue;
      change.added.push_back({{key, value},
                              0,
                              0,
                              project,
                              target,
                              compile.compiler,
                              flags,
                              unit.compile().sources.front().definitions});
    }
  }
  return change;
}

}  // namespace truecost
