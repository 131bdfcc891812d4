// Keeps the values of a job's variables out of what is stored, logged or shown.
#pragma once

#include <map>
#include <string>
#include "models/records/job.h"

namespace truecost {

class Secrets {
 public:
  /// Any value of the environment, or that a command assigns, counts as a secret, unless it is too
  /// short to be one, names a file or program, or is a standard setting such as CC.
  Secrets(const Surroundings& caller, Workload workload);

  /// Replaces each secret by its variable's name, and hides the value in each quoted line that is a
  /// whole entry of the environment.
  [[nodiscard]] std::string hide(const std::string& message) const;
  /// Replaces each secret by its variable's name.
  [[nodiscard]] Workload hide(Workload workload) const;

 private:
  /// What stands for each text.
  std::map<std::string, std::string> in_commands_;
  std::map<std::string, std::string> in_messages_;
};

/// Takes each hidden value from the caller's environment. Throws Error when that lacks one.
Workload reveal_secrets(Workload workload, const Surroundings& caller);

bool has_hidden_value(const std::string& text);

}  // namespace truecost
