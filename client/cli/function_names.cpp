#include "client/cli/function_names.h"

#include <algorithm>
#include <map>
#include <vector>

#include "support/error.h"

namespace truecost {
namespace {

constexpr std::size_t kMostChoices = 20;

/// With no parameters or template arguments.
std::string bare_name(const std::string& name) {
  std::string bare;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) bare += letter;
    if (depth > 0 && (letter == '>' || letter == ')')) --depth;
  }
  return bare.substr(0, bare.rfind(" const"));
}

/// Higher is better, and 0 is not at all.
int fit(std::string typed, const FunctionMention& function) {
  if (typed.starts_with(function.unit + ':') && !typed.starts_with(function.unit + "::"))
    typed.erase(0, function.unit.size() + 1);
  if (typed == function.symbol || typed == function.name) return 3;
  const std::string bare = bare_name(function.name);
  if (bare == typed || bare.ends_with("::" + typed) || bare.ends_with(' ' + typed)) return 2;
  const auto same_letter = [](unsigned char one, unsigned char other) {
    return std::tolower(one) == std::tolower(other);
  };
  return std::ranges::search(function.name, typed, same_letter).empty() ? 0 : 1;
}

}  // namespace

std::optional<FunctionMention> choose_function(const std::string& typed,
                                               const std::set<FunctionMention>& known) {
  std::map<int, std::vector<const FunctionMention*>, std::greater<>> by_fit;
  for (const FunctionMention& function : known) by_fit[fit(typed, function)].push_back(&function);
  by_fit.erase(0);
  if (by_fit.empty()) return std::nullopt;
  const std::vector<const FunctionMention*>& best = by_fit.begin()->second;
  if (best.size() == 1) return *best.front();
  std::string choices;
  for (std::size_t index = 0; index < std::min(best.size(), kMostChoices); ++index) {
    choices += fmt::format("\n  {}:{}", best[index]->unit, best[index]->name);
  }
  throw Error("'{}' is ambiguous, since {} functions fit; name one in full:{}", typed, best.size(),
              choices);
}

}  // namespace truecost
