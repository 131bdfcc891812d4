#include "client/wrapper/served/flag_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <sstream>

#include "client/connection/relay_files.h"
#include "daemon/store/plan_stamps.h"
#include "support/files.h"
#include "support/target.h"
#include "support/toml_limits.h"

namespace truecost::wrapper {
namespace {

// The first letter of each word of an answer says which list it belongs to.
constexpr std::array kLists = {std::pair('F', &PlanFlags::flags), std::pair('S', &PlanFlags::stale),
                               std::pair('N', &PlanFlags::fresh),
                               std::pair('L', &PlanFlags::left_out)};

/// `plans` is the generation, or a plan file, which would escape some letters.
bool may_name(const std::string& plans, const std::string& unit) {
  const auto is_escaped = [](unsigned char letter) {
    return letter < ' ' || letter > '~' || letter == '"' || letter == '\\';
  };
  return plans.empty() || std::ranges::any_of(unit, is_escaped) ||
         plans.find(unit) != std::string::npos;
}

std::string way_of_compiling(const Compile& compile) {
  const Invocation& invocation = compile.invocation;
  return fmt::format("{}\n{}\n{}\n{} {} {} {}\n{}\n{}\n{}\n", compile.compiler.describe(),
                     fmt::join(invocation.codegen_flags, " "),
                     fmt::join(invocation.llvm_options, " "), invocation.runs_assembler,
                     invocation.has_profile, compile.pass_through.has_value(), strict(),
                     environment_variable(kTargetVariable), environment_variable("TRUECOST_MODEL"),
                     compile.compiler.plugin().string());
}

}  // namespace

FlagCache::FlagCache(const Compile& compile, const PlanOrigin& origin, const Locations& locations) {
  const std::filesystem::path& plan_file = origin.file;
  const std::string server = environment_variable(kServerVariable);
  std::string plans;
  if (!plan_file.empty()) {
    if (std::error_code missing; std::filesystem::file_size(plan_file, missing) <= kMostTomlBytes)
      plans = read_file(plan_file).value_or("");
  } else if (server.empty()) {
    plans = PlanStamps(locations.state).read_generation(locations.database());
  } else {
    plans = RelayFiles(locations).read_generation();
  }
  if (!plans.empty()) generation_ = digest(plans);

  // What changes with every edit stays out of the file's name, or the cache would only grow.
  std::string name = way_of_compiling(compile) + plan_file.string() + server;
  question_ = file_identity(compile.compiler.plugin());
  // Another checkout may have come to lie at the same path.
  if (plan_file.empty()) question_ += folder_identity(".");
  if (!plan_file.empty() && compile.invocation.is_native()) name += host_target();
  // They tell the project.
  if (plan_file.empty())
    name += fmt::format("\n{}\n{}\n", std::filesystem::current_path().string(),
                        compile.invocation.sources.front().path.parent_path().string());
  for (const std::filesystem::path& config : origin.configs) {
    name += config.string();
    question_ += file_identity(config);
  }
  if (std::ranges::any_of(compile.sources,
                          [&](const Source& source) { return may_name(plans, source.unit); })) {
    for (const Source& source : compile.sources) {
      name += '\n' + source.unit;
      question_ += source.digest + source.definitions;
    }
  }
  file_ = locations.cache / "flags" / digest(name);
  std::istringstream words(read_file(file_).value_or(""));
  for (std::string word; std::getline(words, word, '\0');) kept_.push_back(word);
}

std::optional<PlanFlags> FlagCache::current() const {
  return !generation_.empty() && !kept_.empty() && kept_[0] == generation_ ? last() : std::nullopt;
}

std::optional<PlanFlags> FlagCache::last() const {
  constexpr std::string_view kPlanFile = "F-truecost-plan=/";
  if (kept_.size() < 2 || kept_[1] != question_) return std::nullopt;
  PlanFlags answer;
  for (const std::string& word : std::span(kept_).subspan(2)) {
    // Whatever cleans caches may have taken it.
    if (word.starts_with(kPlanFile) && ::access(&word[kPlanFile.size() - 1], R_OK) != 0)
      return std::nullopt;
    for (const auto& [letter, list] : kLists) {
      if (word.starts_with(letter)) (answer.*list).push_back(word.substr(1));
    }
  }
  return answer;
}

void FlagCache::keep(const PlanFlags& answer) const {
  std::string text = generation_ + '\0' + question_ + '\0';
  for (const auto& [letter, list] : kLists) {
    for (const std::string& word : answer.*list) {
      // A server's word must not end early, and have its rest taken for a flag.
      if (word.find('\0') == std::string::npos) text += letter + word + '\0';
    }
  }
  try_to_write(file_, text);
}

}  // namespace truecost::wrapper
