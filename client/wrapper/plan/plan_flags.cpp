#include "client/wrapper/plan/plan_flags.h"

#include <algorithm>

#include "models/plan/catalogue.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost::wrapper {
namespace {

/// Levers are ordered by layer and then by unit, so the last one that applies is the narrowest.
std::optional<int> value_for(const Plan& plan, const Knob& knob, const Source& source) {
  std::optional<int> found;
  for (const auto& [key, value] : plan) {
    if (key.knob == knob && source.is_reached_by(key)) found = value;
  }
  return found;
}

/// The value to give a knob's compiler option. An option reaches every source of the command, so
/// they must agree on it.
std::optional<int> option_value(const Plan& plan, const Knob& knob, const Compile& compile) {
  if (knob.compiler_option.empty() ||
      compile.invocation.llvm_options.contains(llvm_option_name(knob.compiler_option)) ||
      (knob.compiler_option_prefix == "-mmlir" && compile.compiler.name != "flang")) {
    return std::nullopt;
  }
  const std::optional<int> value = value_for(plan, knob, compile.sources.front());
  const bool agreed = std::ranges::all_of(compile.sources, [&](const Source& source) {
    return value_for(plan, knob, source) == value;
  });
  return agreed ? value : std::nullopt;
}

void add_plugin_option(Arguments& flags, const std::string& option, const Compile& compile) {
  if (compile.invocation.runs_assembler) {
    const std::string front_end_only = "-X" + compile.compiler.name;
    flags.insert(flags.end(), {front_end_only, "-mllvm", front_end_only, option});
  } else {
    flags.insert(flags.end(), {"-mllvm", option});
  }
}

}  // namespace

void keep_applicable(Plan& plan, const Compile& compile) {
  const CompileKey sources{.sources = compile.sources};
  std::erase_if(plan, [&](const auto& entry) {
    return entry.first.layer == Layer::kFile && !sources.is_reached_by(entry.first);
  });
  for (const Knob& knob : knobs()) {
    if (knob.compiler_option.empty() || option_value(plan, knob, compile)) continue;
    std::erase_if(plan, [&](const Plan::value_type& entry) { return entry.first.knob == knob; });
  }
}

Arguments plan_flags(const PluginPlan& plan, const Compile& compile,
                     const std::filesystem::path& folder, const Arguments& plugin_options) {
  const std::optional<std::string> plugin = read_file(compile.compiler.plugin());
  if (!plugin) throw Error("{}", describe(PassThrough::kNoPlugin));
  const std::string json = to_json(plan);
  const std::string name = digest(digest(*plugin) + json);
  std::string place = folder / "plans" / (name + ".json");
  if (read_file(place) != json && !try_to_write(place, json)) {
    // With no cache the plan itself goes on the command line. Watching a name changes nothing.
    place = to_json(PluginPlan{plan.overrides, {name}});
  }

  Arguments flags = compile.compiler.plugin_flags();
  add_plugin_option(flags, "-truecost-plan=" + place, compile);
  if (compile.invocation.has_profile) add_plugin_option(flags, "-truecost-await-profile", compile);
  // That is a job's baseline, which its reproducers are made from.
  if (!plan.watch.empty() && !PluginPlan{without_counts(plan.overrides)}.has_own_overrides())
    add_plugin_option(flags, "-truecost-keep-ir", compile);
  for (const std::string& option : plugin_options) add_plugin_option(flags, option, compile);
  for (const Knob& knob : knobs()) {
    if (const std::optional<int> value = option_value(plan.overrides, knob, compile)) {
      flags.emplace_back(knob.compiler_option_prefix);
      flags.push_back(fmt::format("{}={}", knob.compiler_option, *value));
    }
  }
  return flags;
}

}  // namespace truecost::wrapper
