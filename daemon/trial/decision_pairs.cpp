#include "daemon/trial/decision_pairs.h"

#include <algorithm>
#include <list>
#include <tuple>

namespace truecost {
namespace {

constexpr std::size_t kMostPairs = 12;
constexpr std::size_t kMostUnchanged = 3;

struct Placed {
  const Decision* decision = nullptr;
  SourceLine start;
  double samples = 0;
};

std::list<Placed> place(const FunctionLog& log, const std::map<SourceLine, double>& samples) {
  std::list<Placed> all;
  for (const Decision& decision : log.decisions) {
    Placed& placed = all.emplace_back(Placed{.decision = &decision});
    const auto site = std::ranges::find(log.sites, decision.site, &SiteLog::id);
    if (site == log.sites.end()) continue;
    placed.start = site->start;
    for (const SourceLine& line : site->lines) {
      if (const auto found = samples.find(line); found != samples.end())
        placed.samples += found->second;
    }
  }
  return all;
}

DecisionPair pair_of(const Placed* before, const Placed* after) {
  const Placed& either = before != nullptr ? *before : *after;
  const Decision llvm = before != nullptr ? *before->decision : Decision();
  const Decision ours = after != nullptr ? *after->decision : Decision();
  return {.transform = either.decision->transform,
          .site = either.decision->site,
          .file = either.start.file,
          .line = either.start.line,
          .llvm = llvm.summary,
          .ours = ours.summary,
          .llvm_cost = llvm.predicted_cost,
          .our_cost = ours.predicted_cost};
}

}  // namespace

std::vector<SourceLine> lines_of_site(const FunctionLog& log, const std::string& site) {
  const auto found = std::ranges::find(log.sites, site, &SiteLog::id);
  return found == log.sites.end() ? std::vector<SourceLine>() : found->lines;
}

std::vector<DecisionPair> pair_decisions(const FunctionLog& before, const FunctionLog& after,
                                         const std::map<SourceLine, double>& samples) {
  std::list<Placed> olds = place(before, samples);
  std::list<Placed> news = place(after, samples);
  std::multimap<std::tuple<bool, bool, double>, DecisionPair, std::greater<>> ranked;
  const auto add = [&](const Placed* old, const Placed* now) {
    const bool fired =
        (old != nullptr && old->decision->fired) || (now != nullptr && now->decision->fired);
    DecisionPair pair = pair_of(old, now);
    const bool differs = pair.llvm != pair.ours;
    // A loop that is not vectorized says why; any other transform that did nothing says nothing.
    const bool on_vectors = pair.transform == "loop-vectorize" || pair.transform == "early-exit";
    if (!fired && !on_vectors && (!differs || old == nullptr || now == nullptr)) return;
    ranked.emplace(std::tuple(differs, on_vectors, (old != nullptr ? old : now)->samples),
                   std::move(pair));
  };
  const auto match = [&](const auto& same_place) {
    std::erase_if(olds, [&](const Placed& old) {
      const auto now = std::ranges::find_if(news, [&](const Placed& other) {
        return other.decision->transform == old.decision->transform && same_place(old, other);
      });
      if (now == news.end()) return false;
      add(&old, &*now);
      news.erase(now);
      return true;
    });
  };
  match([](const Placed& old, const Placed& now) {
    return old.decision->site == now.decision->site;
  });
  // A site is named by its shape, which an earlier transform may have changed.
  match([](const Placed& old, const Placed& now) {
    return old.start.line != 0 && old.start == now.start;
  });
  for (const Placed& old : olds) add(&old, nullptr);
  for (const Placed& now : news) add(nullptr, &now);

  std::vector<DecisionPair> pairs;
  for (auto& [rank, pair] : ranked) {
    if (pairs.size() < (pair.llvm != pair.ours ? kMostPairs : kMostUnchanged))
      pairs.push_back(std::move(pair));
  }
  return pairs;
}

}  // namespace truecost
