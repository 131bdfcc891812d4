// Finds the variables that a shell command sets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truecost {

struct Assignment {
  std::string name;
  /// As it is typed, less the quotes around it.
  std::string value;

  bool operator==(const Assignment&) const = default;
};

/// As in `A=1 cmd`, `export a=1`, `make A=1` and `sh -c 'A=1 cmd'`. An argument in lower case, such
/// as `size=100`, is none. Nor is `A=$B` or `A=$(cmd)`, whose value is not typed.
std::vector<Assignment> assignments_in(std::string_view command);

}  // namespace truecost
