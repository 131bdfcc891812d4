#include "daemon/calibrate/task_profile.h"

#include <algorithm>

#include "models/plan/knobs.h"

namespace truecost {
namespace {

constexpr double kLeastFunctionShare = 0.04;
constexpr double kLeastMainLoopShare = 0.3;

/// A function's samples, by site. The empty name has them all.
using SiteSamples = std::map<std::string, double>;

void add_sample(const FunctionLog& log, const std::vector<SourceLine>& frames, double count,
                SiteSamples& samples) {
  samples[""] += count;
  for (const SiteLog& site : log.sites) {
    if (std::ranges::find_first_of(frames, site.lines) != frames.end()) samples[site.id] += count;
  }
}

double samples_under(const Offer& offer, const FunctionLog& log,
                     std::map<std::string, SiteSamples>& samples) {
  SiteSamples& own = samples[log.name];
  // A call's time is in its callee.
  if (offer.key.site.starts_with("call:")) return samples[offer.key.site.substr(5)][""];
  if (!offer.key.site.empty()) return own[offer.key.site];
  return own[""];
}

}  // namespace

Observation TaskProfile::observe(const FunctionLogs& logs) const {
  Observation seen;
  for (const std::string& name : hot_functions) {
    const auto log = logs.find(name);
    if (log == logs.end()) continue;
    seen.code += log->second.code;
    for (const Decision& decision : log->second.decisions) {
      if (task.main_loop && task.main_loop->key.function == name &&
          task.main_loop->key.site == decision.site && decision.width > 0)
        seen.loop = decision;
    }
  }
  return seen;
}

TaskProfile profile_task(const std::map<std::uint64_t, std::uint32_t>& samples,
                         const BinaryImage& image, const SourceLines& lines,
                         const FunctionLogs& logs) {
  std::map<std::string, SiteSamples> by_function;
  double total = 0;
  for (const auto& [offset, count] : samples) {
    for (const Symbol* symbol : image.functions_at(offset)) {
      const auto log = logs.find(symbol->name);
      // There the inputs are made.
      if (log == logs.end() || symbol->name == "main") continue;
      add_sample(log->second, lines.at(offset), count, by_function[symbol->name]);
      total += count;
      break;
    }
  }
  TaskProfile profile;
  for (auto& [name, own] : by_function) {
    if (own[""] >= kLeastFunctionShare * total) profile.hot_functions.push_back(name);
  }
  Task& task = profile.task;
  std::set<OverrideKey> seen;
  for (const std::string& name : profile.hot_functions) {
    const FunctionLog& log = logs.at(name);
    for (Offer offer : log.offers) {
      if (offer.key.layer != Layer::kFunction || !seen.insert(offer.key).second) continue;
      const auto holder = logs.find(offer.key.function);
      offer.features = features_at(log, offer.key.site);
      if (offer.features == Features() && holder != logs.end())
        offer.features = features_at(holder->second, offer.key.site);
      offer.weight = samples_under(offer, log, by_function) / total;
      task.functions.insert(offer.key.function);
      task.offers.push_back(std::move(offer));
    }
  }
  std::ranges::sort(task.offers, std::greater(), &Offer::weight);
  const auto loop = std::ranges::find_if(
      task.offers, [](const Offer& offer) { return offer.key.knob == knob::kVectorizeWidth; });
  if (loop != task.offers.end() && loop->weight >= kLeastMainLoopShare) task.main_loop = *loop;
  task.own = profile.observe(logs);
  return profile;
}

}  // namespace truecost
