#include "daemon/profile/offers.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>

#include "daemon/binary/source_lines.h"

namespace truecost {
namespace {

constexpr double kFewestToWeighBy = 30;
// A loop with no sample keeps this much of its static estimate, since its lines may have been lost.
constexpr double kTrustInEstimate = 0.15;

/// One function's samples.
struct Tally {
  std::map<std::string, double> by_site;
  /// The function's own entry holds all.
  std::map<std::size_t, double> by_region;
};

Tally tally(const Program& program, std::size_t function, const FunctionLog& log,
            const SourceLines& lines) {
  std::map<SourceLine, std::set<std::string>> sites_by_line;
  Tally counts;
  for (const SiteLog& site : log.sites) {
    if (!site.lines.empty()) counts.by_site[site.id] = 0;
    for (const SourceLine& line : site.lines) {
      sites_by_line[line].insert(site.id);
    }
  }
  for (const auto& [offset, count] : program.samples[function]) {
    const std::vector<SourceLine> frames = lines.at(offset);
    if (frames.empty()) continue;
    for (const std::size_t region : std::set{function, program.region_at(function, offset)}) {
      counts.by_region[region] += count;
    }
    // A loop inlined twice gets the time of both copies, which only costs a trial.
    std::set<std::string> sites;
    for (const SourceLine& frame : frames) {
      const auto found = sites_by_line.find(frame);
      if (found != sites_by_line.end()) sites.insert(found->second.begin(), found->second.end());
    }
    for (const std::string& site : sites) counts.by_site[site] += count;
  }
  if (counts.by_region[function] < kFewestToWeighBy) counts.by_site.clear();
  return counts;
}

}  // namespace

std::vector<std::vector<Offer>> offers_of(const Program& program,
                                          const std::vector<Region>& functions,
                                          const LoopRegions& loops, bool fp_as_flags_allow) {
  LineTables tables(*program.snapshot);
  std::vector<std::vector<Offer>> offers(functions.size() + loops.size());
  for (std::size_t function = 0; function < functions.size(); ++function) {
    std::set<OverrideKey> seen;
    for (const FunctionLog& log : program.logs[function]) {
      Tally counts = tally(program, function, log, tables.of(functions[function].image));
      std::map<std::string, std::size_t> regions;
      for (const SiteLog& site : log.sites) {
        regions[site.id] = loops.part_of(function, site).value_or(function);
      }
      std::vector<Offer> own_offers = log.offers;
      for (const Offer& offer : log.withheld) {
        if (fp_as_flags_allow && offer.key.fp_as_flags_allow) own_offers.push_back(offer);
      }
      for (Offer& offer : own_offers) {
        offer.key.fingerprint.clear();
        offer.key.fp_as_flags_allow = false;
        if (!seen.insert(offer.key).second) continue;
        offer.features = features_at(log, offer.key.site);
        const std::size_t region = regions.try_emplace(offer.key.site, function).first->second;
        if (const auto own = counts.by_site.find(offer.key.site); own != counts.by_site.end()) {
          const double share = std::min(1.0, own->second / std::max(1.0, counts.by_region[region]));
          offer.weight = std::lerp(share * offer.relevance, offer.weight, kTrustInEstimate);
        }
        offers[region].push_back(std::move(offer));
      }
    }
  }
  return offers;
}

}  // namespace truecost
