#include "daemon/jobs/program.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>

#include "daemon/measure/source_lines.h"
#include "daemon/store/plan_messages.h"

namespace truecost {
namespace {

using Line = std::pair<std::string, unsigned>;
using SiteShares = std::map<std::string, double>;

constexpr double kFewestSamples = 30;

/// Empty where the samples cannot tell.
SiteShares site_shares(const v1::FunctionLog& log,
                       const std::map<std::uint64_t, std::uint32_t>& samples,
                       const SourceLines& lines) {
  std::map<Line, std::set<std::string>> sites_by_line;
  SiteShares shares;
  for (const v1::SiteLog& site : log.sites()) {
    if (!site.lines().empty()) shares[site.id()] = 0;
    for (const v1::SourceLine& line : site.lines()) {
      sites_by_line[{line.file(), line.line()}].insert(site.id());
    }
  }
  double total = 0;
  for (const auto& [offset, count] : samples) {
    const std::vector<SourceLine> frames = lines.at(offset);
    if (frames.empty()) continue;
    total += count;
    // The innermost frame that any site knows. A loop inlined twice gets the time of both copies,
    // which only costs a trial.
    for (const SourceLine& frame : frames) {
      const auto found = sites_by_line.find({frame.file, frame.line});
      if (found == sites_by_line.end()) continue;
      for (const std::string& site : found->second) shares[site] += count;
      break;
    }
  }
  if (total < kFewestSamples) return {};
  for (auto& [site, share] : shares) share /= total;
  return shares;
}

Offer to_offer(const v1::Option& option, const SiteShares& shares) {
  Offer offer{
      .lever = to_lever(option.override()),
      .weight = option.weight(),
      .flipping_values = {option.flipping_values().begin(), option.flipping_values().end()}};
  offer.lever.fingerprint.clear();
  offer.lever.fp_as_flags_allow = false;
  if (option.has_current()) offer.current = option.current();
  if (const auto share = shares.find(offer.lever.site); share != shares.end()) {
    // Some of the estimate stays: an outer loop has few samples of its own, yet decides much.
    offer.weight = std::lerp(share->second, offer.weight, 0.15);
  }
  return offer;
}

}  // namespace

std::vector<std::vector<Offer>> offers_of(const Program& program,
                                          const std::vector<Region>& regions) {
  std::map<std::filesystem::path, SourceLines> lines;
  std::vector<std::vector<Offer>> offers(regions.size());
  for (std::size_t region = 0; region < regions.size(); ++region) {
    const std::filesystem::path& image = regions[region].image;
    const SourceLines& tables =
        lines.try_emplace(image, program.snapshot->copy_of(image)).first->second;
    std::set<Lever> seen;
    for (const v1::FunctionLog& log : program.logs[region]) {
      const SiteShares shares = site_shares(log, program.samples[region], tables);
      for (const v1::Option& option : log.options()) {
        Offer offer = to_offer(option, shares);
        if (seen.insert(offer.lever).second) offers[region].push_back(std::move(offer));
      }
    }
  }
  return offers;
}

}  // namespace truecost
