// The compiler flags that a plan is tied to.
#pragma once

#include <string>
#include <vector>

namespace truecost {

/// As stores, plan files and stamps have them: sorted, and without those that a later one
/// overrides or that leave a function's code as its fingerprint shows it.
std::string flags_key(const std::vector<std::string>& flags);
/// Of flags with spaces between them.
std::string flags_key_of_text(const std::string& flags);

/// Such as "it was made for -O3, and the compile has -O2", for two lists of words that differ.
std::string describe_other_flags(const std::string& made_for, const std::string& given);

}  // namespace truecost
