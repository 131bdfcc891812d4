#include "daemon/check/patterns.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/printable.h"

namespace truecost {

Pattern::Pattern(std::string_view option, const std::string& expression)
    : description_(fmt::format("{} '{}'", option, printable(expression))) {
  if (const RE2 as_typed(expression, RE2::Quiet); !as_typed.ok()) {
    throw Error("{} is not a regular expression in RE2's syntax: {}", description_,
                printable(as_typed.error()));
  }
  expression_ = std::make_shared<RE2>("(?m)" + expression, RE2::Quiet);
}

bool Pattern::has_group() const { return expression_->NumberOfCapturingGroups() > 0; }

std::vector<std::string_view> Pattern::find_all(std::string_view text, int group) const {
  std::vector<std::string_view> found;
  std::vector<re2::StringPiece> groups(group + 1);
  std::size_t at = 0;
  while (at < text.size() && expression_->Match({text.data(), text.size()}, at, text.size(),
                                                RE2::UNANCHORED, groups.data(), group + 1)) {
    if (!groups.back().empty()) found.emplace_back(groups.back().data(), groups.back().size());
    at = groups[0].data() - text.data() + std::max<std::size_t>(groups[0].size(), 1);
  }
  return found;
}

std::string mask(std::string_view text, std::span<const Pattern> patterns) {
  // All are matched against the original, so that one mask cannot spoil another's match.
  std::vector<std::pair<std::size_t, std::size_t>> spans;
  for (const Pattern& pattern : patterns) {
    for (const std::string_view match : pattern.find_all(text, 0)) {
      const std::size_t start = match.data() - text.data();
      spans.emplace_back(start, start + match.size());
    }
  }
  std::ranges::sort(spans);

  std::string masked;
  std::size_t done = 0;
  for (const auto& [start, end] : spans) {
    if (start > done || masked.empty()) {
      const std::string_view kept = text.substr(done, start - done);
      masked.append(kept.substr(0, kept.find_last_not_of(' ') + 1)).append(kMasked);
    }
    if (end > done) done = std::min(text.find_first_not_of(' ', end), text.size());
  }
  return masked.append(text.substr(done));
}

}  // namespace truecost
