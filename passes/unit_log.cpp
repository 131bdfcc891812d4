#include "passes/unit_log.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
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

std::string text(llvm::StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

json::Object to_json(const Option& option) {
  json::Object object{{"override", to_json(option.lever)},
                      {"weight", std::round(std::min(option.weight, 1.0) * 1024) / 1024},
                      {"relevance", option.relevance}};
  if (option.current) object["current"] = *option.current;
  if (!option.flipping_values.empty()) object["flipping_values"] = option.flipping_values;
  return object;
}

json::Array to_json(const Prices& prices) {
  json::Array list;
  for (const auto& [item, amount] : prices.items()) {
    list.push_back(json::Object{{"knob", item.knob},
                                {"op", item.op},
                                {"type", item.type},
                                {"count", amount.count},
                                {"cost", amount.cost}});
  }
  return list;
}

json::Object to_json(const Decision& decision) {
  json::Object object{{"transform", decision.transform},
                      {"site", text(decision.site)},
                      {"fired", decision.fired},
                      {"summary", text(decision.summary)}};
  if (decision.predicted_cost) object["predicted_cost"] = *decision.predicted_cost;
  if (decision.width > 0) object["width"] = decision.width;
  return object;
}

/// One option for each lever, the most promising first. A lever that two passes consulted is
/// withheld only if both withheld it.
std::vector<Option> ranked(std::vector<Option> options) {
  std::multimap<std::pair<bool, double>, Option, std::greater<>> ordered;
  for (Option& option : options) {
    const std::pair rank(!option.withheld, option.weight * option.lever.knob->promise);
    ordered.emplace(rank, std::move(option));
  }
  std::set<std::tuple<std::string, std::string, const Knob*, CostMatch>> seen;
  std::vector<Option> kept;
  for (auto& [rank, option] : ordered) {
    const Override& lever = option.lever;
    // Samples will tell a site's weight better than the estimate does.
    if ((option.weight >= kLeastWeight || !lever.site.empty()) &&
        seen.emplace(lever.function, lever.site, lever.knob, lever.match).second) {
      kept.push_back(std::move(option));
    }
  }
  return kept;
}

void add_details(Unit& unit, FunctionState& function, json::Object& log) {
  std::vector<Option> options = unit.file_options();
  json::Array decisions;
  std::map<std::string, SourceLines> sites;
  const Functions parts = unit.with_inlined(function);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    const FunctionState& part = *parts[next];
    for (Option option : part.options) {
      // What was decided after inlining bears only on the callee's own copy.
      if (next > 0 && !option.before_inlining) continue;
      if (next > 0) option.weight *= kInlinedShare;
      if (const auto site = part.sites.find(option.lever.site); site != part.sites.end()) {
        sites[site->first].insert(site->second.begin(), site->second.end());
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
  for (const auto& [id, lines] : sites) {
    json::Array places;
    for (const auto& [file, line] : lines) {
      places.push_back(json::Object{{"file", text(file)}, {"line", line}});
    }
    site_logs.push_back(json::Object{{"id", text(id)}, {"lines", std::move(places)}});
  }
  log["options"] = std::move(offered);
  log["withheld"] = std::move(withheld);
  log["decisions"] = std::move(decisions);
  log["sites"] = std::move(site_logs);
  log["beside_reals"] = unit.freedom().arithmetic;
}

void add_what_was_steered_earlier(Unit& unit, FunctionState& function, json::Object& log) {
  json::Array inlined;
  for (const FunctionState* part : unit.with_inlined(function)) {
    if (part != &function) inlined.push_back(text(part->name));
  }
  log["inlined"] = std::move(inlined);
  json::Array withheld;
  for (const Knob& knob : knobs()) {
    if (function.early.forbid(knob, /*fp_as_flags_allow=*/false))
      withheld.push_back(std::string(knob.name));
  }
  log["withheld_before_link"] = std::move(withheld);
}

void add_prices(llvm::Function& function, const FunctionState& state,
                llvm::FunctionAnalysisManager& analyses, json::Object& log) {
  json::Array decisions;
  for (const Decision& decision : state.decisions) {
    json::Object object = to_json(decision);
    object["prices"] = to_json(decision.prices);
    decisions.push_back(std::move(object));
  }
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  Prices prices;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    prices.add(*loop, dominators, analyses.getResult<llvm::TargetIRAnalysis>(function));
  }
  log["isa"] = text(state.isa);
  log["decisions"] = std::move(decisions);
  log["prices"] = to_json(prices);
}

json::Object to_json(Unit& unit, llvm::Module& module, llvm::FunctionAnalysisManager* pricing) {
  json::Array functions;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || is_twin(function)) continue;
    FunctionState& state = unit.state_of(function);
    // Each file's own log has named the rest.
    if (is_link(unit.stage()) && !state.watched) continue;
    json::Object log{{"name", text(state.name)},
                     {"fingerprint", state.fingerprint},
                     {"shared", state.unit.empty()},
                     {"code", to_hex(code_hash(function))}};
    if (state.watched && pricing != nullptr) add_prices(function, state, *pricing, log);
    if (state.watched && pricing == nullptr) add_details(unit, state, log);
    if (const llvm::DISubprogram* source = function.getSubprogram(); source && state.watched) {
      log["start"] = json::Object{{"file", text(llvm::sys::path::filename(source->getFilename()))},
                                  {"line", source->getLine()}};
    }
    if (unit.stage() == Stage::kFullLink) add_what_was_steered_earlier(unit, state, log);
    functions.push_back(std::move(log));
  }
  return json::Object{{"source", text(unit.source())},
                      {"stamp", unit.stamp()},
                      {"awaits_link", is_before_link(unit.stage())},
                      {"sets_fp_environment", uses_environment(module)},
                      {"functions", std::move(functions)}};
}

}  // namespace

llvm::Expected<std::string> write_log(Unit& unit, llvm::Module& module, llvm::StringRef folder,
                                      llvm::FunctionAnalysisManager* pricing) {
  namespace fs = llvm::sys::fs;
  int descriptor = -1;
  llvm::SmallString<128> path;
  std::error_code error = fs::create_directories(folder);
  if (!error) error = fs::createUniqueFile(folder + "/%%%%%%%%%%%%%%%%.json", descriptor, path);
  if (!error) {
    llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
    file << llvm::formatv("{0}\n", json::Value(to_json(unit, module, pricing)));
    file.close();
    error = file.error();
    file.clear_error();
  }
  if (!error) return std::string(path);
  return llvm::createStringError("cannot write a log in " + folder + ": " + error.message());
}

llvm::Error write_recursive_functions(llvm::Module& module, llvm::StringRef path) {
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    const llvm::CallGraph calls(module);
    for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
      if (!cycle.hasCycle()) continue;
      for (const llvm::CallGraphNode* node : *cycle) {
        if (node->getFunction() != nullptr) file << node->getFunction()->getName() << '\n';
      }
    }
    return llvm::Error::success();
  });
}

llvm::Error write_ir(const llvm::Module& module, llvm::StringRef folder) {
  if (const std::error_code error = llvm::sys::fs::create_directories(folder)) {
    return llvm::createFileError(folder, error);
  }
  const std::string name = text(llvm::sys::path::filename(module.getSourceFileName()));
  return llvm::writeToOutput((folder + "/" + name + ".bc").str(), [&](llvm::raw_ostream& file) {
    llvm::WriteBitcodeToFile(module, file, /*ShouldPreserveUseListOrder=*/true);
    return llvm::Error::success();
  });
}

}  // namespace truecost::passes
