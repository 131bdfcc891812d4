// The user's regular expressions: masks and the score.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace truecost {

/// What stands in for masked text.
inline constexpr std::string_view kMasked = "<masked>";

/// In RE2's syntax; ^ and $ match at each line.
class Pattern {
 public:
  /// Throws Error, naming the command-line option that it came from.
  Pattern(std::string_view option, const std::string& expression);

  /// Such as "--mask 'a+'".
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] bool has_group() const;
  /// What a group (0 for the whole) took in each match, where that is not empty.
  [[nodiscard]] std::vector<std::string_view> find_all(std::string_view text, int group) const;

 private:
  std::string description_;
  std::shared_ptr<const re2::RE2> expression_;
};

/// Replaces each match by kMasked, and with it the blanks around it: in a padded column they vary
/// with the number.
std::string mask(std::string_view text, std::span<const Pattern> patterns);

}  // namespace truecost
