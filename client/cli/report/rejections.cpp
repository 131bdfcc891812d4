#include "client/cli/report/rejections.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "client/cli/report/wording.h"
#include "support/demangle.h"

namespace truecost {
namespace {

const char* reason_for(const TriedSetting& tried, bool accepted, bool has_rival) {
  if (tried.outcome == Outcome::kSlower) return "slower";
  if (tried.outcome == Outcome::kNotBuilt) return "went wrong, or broke a limit";
  if (tried.outcome == Outcome::kRunFailed) return "its run went wrong";
  if (tried.outcome == Outcome::kNoGain)
    return tried.speedup ? "no clear gain" : "its gain did not hold in a second test";
  if (!accepted) return "faster in the search, but not confirmed";
  return has_rival ? "faster, but another setting was kept"
                   : "faster at first, but pruned in the end";
}

/// For such as "vectorize.width@loop:3fa2=8".
std::string effect_of_text(const std::string& setting) {
  const Knob* knob = find_knob(setting.substr(0, setting.find_first_of("[@=")));
  int value = 0;
  std::from_chars(&setting[setting.rfind('=') + 1], setting.data() + setting.size(), value);
  return knob == nullptr ? "" : effect_of(*knob, value);
}

}  // namespace

Cell rejected_gain(const Rejection& rejection) {
  Cell cell = rejection.speedup ? ratio_cell(*rejection.speedup) : "-";
  if (cell.tone != Tone::kBad) cell.tone = Tone::kQuiet;
  return cell;
}

Rejections rejections_of(const StoreReader& store, const Job& job) {
  std::set<std::string> kept;
  std::set<std::string> tuned_functions;
  const bool accepted = job.tune && job.tune->accepted;
  for (const auto& [key, value] : job.tune ? job.tune->plan : Plan()) {
    kept.insert(key.function + ':' + describe_setting(key, value));
    tuned_functions.insert(key.function);
  }
  Rejections all;
  std::map<std::string, std::string> names;
  for (const TriedSetting& tried : store.tried_settings(job.id)) {
    if (tried.outcome == Outcome::kSameCode) ++all.same_code;
    // Several words are mostly one setting in several functions.
    const std::string first = tried.settings.substr(0, tried.settings.find(' '));
    if (tried.outcome == Outcome::kSameCode || kept.contains(first)) continue;
    const std::size_t colon = first.find(':');
    const auto [name, is_new] = names.try_emplace(first.substr(0, colon));
    if (is_new) name->second = demangle(name->first);
    const auto more = std::ranges::count(tried.settings, ' ');
    all.listed.push_back(
        {.function = more == 0 ? name->second : "",
         .setting = first.substr(colon + 1) + (more == 0 ? "" : fmt::format(" and {} more", more)),
         .reason = reason_for(tried, accepted, tuned_functions.contains(name->first)),
         .speedup = tried.speedup ? std::optional(speedup_with(*tried.speedup, tried.error))
                                  : std::nullopt,
         .effect = effect_of_text(first.substr(colon + 1))});
  }
  std::ranges::sort(all.listed, std::greater(),
                    [](const Rejection& each) { return each.speedup ? each.speedup->value : 0; });
  for (const Finding& trial : store.trials_over_limits(job.id)) {
    all.listed.push_back(
        {.setting = settings_text(trial.plan),
         .reason = trial.outcome == "too-large" ? trial.detail : "too slow to compile"});
  }
  return all;
}

}  // namespace truecost
