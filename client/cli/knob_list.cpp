// `truecost knobs`: the catalogue, as a Markdown table or as JSON.
#include <fmt/format.h>

#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "models/plan/catalogue.h"

namespace truecost {
namespace {

const char* scope_name(const Knob& knob) {
  constexpr std::array kNames = {"file", "function", "site"};
  return kNames.at(static_cast<std::size_t>(knob.scope));
}

const char* means(const Knob& knob) {
  if (knob.tti) return "TTI";
  return knob.llvm_option.empty() && knob.options.size() == 0 && knob.compiler_option.empty()
             ? "plugin"
             : "option";
}

/// Those of LLVM's options that the knob sets, or whose decision it makes.
std::vector<std::string_view> llvm_options(const Knob& knob) {
  std::vector<std::string_view> names(knob.yields_to.begin(), knob.yields_to.end());
  for (const OptionSetting& option : option_settings(knob, 0)) names.push_back(option.name);
  if (!knob.llvm_option.empty()) names.push_back(knob.llvm_option);
  if (knob.compiler_option_prefix == "-mllvm") names.push_back(knob.compiler_option.substr(1));
  return names;
}

nlohmann::json to_json(const Knob& knob) {
  return {{"name", knob.name},
          {"transform", knob.transform},
          {"description", knob.description},
          {"scope", scope_name(knob)},
          {"min", knob.min},
          {"max", knob.max},
          {"power_of_two", knob.power_of_two},
          {"trial_values", std::vector(knob.trial_values)},
          {"compiler_option", knob.compiler_option},
          {"compiler_option_prefix", knob.compiler_option_prefix},
          {"llvm_options", llvm_options(knob)},
          {"cpu_feature", knob.cpu_feature},
          {"llvm_value", knob.knows_llvm_value() ? nlohmann::json(knob.llvm_value()) : nullptr},
          {"when_less", knob.when_less},
          {"when_more", knob.when_more},
          {"tti", knob.tti},
          {"needs_profile", knob.needs_profile},
          {"is_cost", knob.is_cost}};
}

}  // namespace

int list_knobs(bool json) {
  if (json) {
    nlohmann::json all;
    for (const Knob& knob : knobs()) all.push_back(to_json(knob));
    std::cout << all.dump(2) << '\n';
    return 0;
  }
  std::cout << "| Knob | Transform | Scope | Values | Through | Meaning |\n"
               "|---|---|---|---|---|---|\n";
  for (const Knob& knob : knobs()) {
    std::cout << fmt::format("| `{}` | {} | {} | {} to {}{} | {} | {} |\n", knob.name,
                             knob.transform.empty() ? "any" : knob.transform, scope_name(knob),
                             knob.min, knob.max, knob.power_of_two ? ", a power of 2" : "",
                             means(knob), knob.description);
  }
  return 0;
}

}  // namespace truecost
