#include "passes/log/compile_log.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

namespace json = llvm::json;

// A callee's weights are shares of its own time, and how much of the caller's that is, is unknown.
constexpr double kInlinedShare = 0.6;
// Less than this of a function's time cannot repay a trial.
constexpr double kLeastWeight = 0.01;

json::Object to_json(const Option& option) {
  json::Object object{{"override", passes::to_json(option.key)},
                      {"weight", std::round(std::min(option.weight, 1.0) * 1024) / 1024},
                      {"relevance", option.relevance}};
  if (option.current) object["current"] = *option.current;
  if (!option.flipping_values.empty()) object["flipping_values"] = option.flipping_values;
  return object;
}

json::Object line_to_json(const SourceLine& place) {
  return json::Object{{"file", as_utf8(place.first)}, {"line", place.second}};
}

json::Array to_json(const PriceTally& prices) {
  json::Array list;
  for (const auto& [item, amount] : prices.items()) {
    list.push_back(json::Object{{"knob", std::string(item.knob->name)},
                                {"op", item.op},
                                {"type", item.type},
                                {"count", amount.count},
                                {"cost", amount.cost}});
  }
  return list;
}

json::Object to_json(const Decision& decision) {
  json::Object object{{"transform", decision.transform},
                      {"site", as_utf8(decision.site)},
                      {"fired", decision.fired},
                      {"summary", as_utf8(decision.summary)}};
  if (decision.predicted_cost) object["predicted_cost"] = *decision.predicted_cost;
  if (decision.width > 0) object["width"] = decision.width;
  return object;
}

/// One option for each key, the most promising first. One that two passes consulted is
/// withheld only if both withheld it.
std::vector<Option> ranked(std::vector<Option> options) {
  std::multimap<std::pair<bool, double>, Option, std::greater<>> ordered;
  for (Option& option : options) {
    const std::pair rank(!option.withheld, option.weight * option.key.knob->promise);
    ordered.emplace(rank, std::move(option));
  }
  std::set<std::tuple<std::string, std::string, KnobId, CostMatch>> seen;
  std::vector<Option> kept;
  for (auto& [rank, option] : ordered) {
    const OverrideKey& key = option.key;
    // Samples will tell a site's weight better than the estimate does.
    if ((option.weight >= kLeastWeight || !key.site.empty()) &&
        seen.emplace(key.function, key.site, key.knob, key.match).second) {
      kept.push_back(std::move(option));
    }
  }
  return kept;
}

json::Object rules_in(const Functions& parts) {
  std::set<const Override*> rules;
  for (const FunctionState* part : parts) {
    for (const Override* entry : part->applied) {
      if (entry->layer == Layer::kModel && (part == parts.front() || entry->knob->acts_early))
        rules.insert(entry);
    }
  }
  json::Array list;
  for (const Override* entry : rules) list.push_back(passes::to_json(*entry, entry->value));
  return json::Object{{"format_version", kPlanFormatVersion}, {"overrides", std::move(list)}};
}

void add_details(ModulePlan& plan, FunctionState& function, json::Object& log) {
  std::vector<Option> options = plan.file_options();
  json::Array decisions;
  std::map<std::string, SiteLines> sites;
  const Functions parts = plan.with_inlined(function);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    const FunctionState& part = *parts[next];
    for (Option option : part.options) {
      // What was decided after inlining bears only on the callee's own copy.
      if (next > 0 && !option.before_inlining) continue;
      if (next > 0) option.weight *= kInlinedShare;
      if (const auto site = part.sites.find(option.key.site); site != part.sites.end()) {
        const std::set<SourceLine>& lines = site->second.lines;
        sites.insert(*site).first->second.lines.insert(lines.begin(), lines.end());
      }
      options.push_back(std::move(option));
    }
  }
  for (const Decision& decision : function.decisions) decisions.push_back(to_json(decision));
  sites.insert(function.sites.begin(), function.sites.end());

  json::Array offered;
  json::Array withheld;
  for (const Option& option : ranked(std::move(options))) {
    (option.withheld ? withheld : offered).push_back(to_json(option));
  }
  json::Array site_logs;
  for (const auto& [id, site] : sites) {
    json::Array places;
    for (const SourceLine& line : site.lines) places.push_back(line_to_json(line));
    site_logs.push_back(json::Object{{"id", as_utf8(id)},
                                     {"lines", std::move(places)},
                                     {"start", line_to_json(site.start)},
                                     {"features", to_text(site.features)}});
  }
  log["options"] = std::move(offered);
  log["withheld"] = std::move(withheld);
  log["decisions"] = std::move(decisions);
  log["sites"] = std::move(site_logs);
  log["features"] = to_text(function.features.value_or(Features()));
  log["isa"] = as_utf8(function.isa);
  log["rules"] = rules_in(parts);
  log["beside_reals"] = plan.freedom().arithmetic;
}

void add_inlined(ModulePlan& plan, FunctionState& function, json::Object& log) {
  json::Array inlined;
  for (const FunctionState* part : plan.with_inlined(function)) {
    if (part != &function) inlined.push_back(as_utf8(part->name));
  }
  log["inlined"] = std::move(inlined);
}

void add_withheld_before_link(const FunctionState& function, json::Object& log) {
  json::Array withheld;
  for (const Knob& knob : knobs()) {
    if (function.early.forbid(knob)) withheld.push_back(std::string(knob.name));
  }
  log["withheld_before_link"] = std::move(withheld);
}

void add_prices(Function& function, const FunctionState& state,
                llvm::FunctionAnalysisManager& analyses, json::Object& log) {
  json::Array decisions;
  for (const Decision& decision : state.decisions) {
    json::Object object = to_json(decision);
    object["prices"] = to_json(decision.prices);
    decisions.push_back(std::move(object));
  }
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  PriceTally prices;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    prices.add(*loop, dominators, analyses.getResult<llvm::TargetIRAnalysis>(function));
  }
  log["isa"] = as_utf8(state.isa);
  log["decisions"] = std::move(decisions);
  log["prices"] = to_json(prices);
}

json::Object to_json(ModulePlan& plan, Module& module, llvm::FunctionAnalysisManager* pricing,
                     bool with_inlined, json::Value counters) {
  json::Array functions;
  for (Function& function : module) {
    if (function.isDeclarationForLinker() || is_twin(function)) continue;
    FunctionState& state = plan.state_of(function);
    // Each file's own log has named the rest.
    if (is_link(plan.stage()) && !state.watched) continue;
    json::Object log{{"name", as_utf8(state.name)},
                     {"fingerprint", state.fingerprint},
                     {"shared", state.unit.empty()},
                     {"local", function.hasLocalLinkage()},
                     {"code", to_hex(code_hash(function))}};
    if (state.watched && pricing != nullptr) add_prices(function, state, *pricing, log);
    if (state.watched && pricing == nullptr) add_details(plan, state, log);
    if (const llvm::DISubprogram* source = function.getSubprogram(); source && state.watched) {
      log["start"] =
          line_to_json({llvm::sys::path::filename(source->getFilename()).str(), source->getLine()});
    }
    if (plan.stage() == Stage::kFullLink || with_inlined) add_inlined(plan, state, log);
    if (plan.stage() == Stage::kFullLink) add_withheld_before_link(state, log);
    functions.push_back(std::move(log));
  }
  json::Array countable;
  json::Array refused;
  for (const FunctionState& function : plan.functions()) {
    if (plan.is_watching() && !function.counts_fingerprint.empty())
      countable.push_back(function.counts_fingerprint);
    for (const Override* entry : function.refused) {
      // A link also meets the copies that it has taken from other files.
      if (!entry->counts.empty() && !function.is_imported) refused.push_back(entry->fingerprint);
    }
  }
  return json::Object{{"source", as_utf8(plan.source())},
                      {"countable", std::move(countable)},
                      {"refused_counts", std::move(refused)},
                      {"counters", std::move(counters)},
                      {"stamp", plan.matcher().stamp()},
                      {"awaits_link", is_before_link(plan.stage())},
                      {"sets_fp_environment", plan.arithmetic().uses_environment()},
                      {"functions", std::move(functions)}};
}

}  // namespace

llvm::Expected<std::string> write_log(ModulePlan& plan, Module& module, StringRef folder,
                                      llvm::FunctionAnalysisManager* pricing, bool with_inlined,
                                      json::Value counters) {
  namespace fs = llvm::sys::fs;
  int descriptor = -1;
  llvm::SmallString<128> path;
  std::error_code error = fs::create_directories(folder);
  if (!error) error = fs::createUniqueFile(folder + "/%%%%%%%%%%%%%%%%.json", descriptor, path);
  if (!error) {
    llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
    file << llvm::formatv(
        "{0}\n", json::Value(to_json(plan, module, pricing, with_inlined, std::move(counters))));
    file.close();
    error = file.error();
    file.clear_error();
  }
  if (!error) return std::string(path);
  return llvm::createStringError("cannot write a log in " + folder + ": " + error.message());
}

}  // namespace truecost::passes
