// Keeps the values of a job's variables out of what is stored, logged or shown.
#pragma once

#include <truecost/v1/job.pb.h>

#include <map>
#include <string>

namespace truecost {

class Secrets {
 public:
  /// Any value of the environment, or that a command assigns, counts as a secret, unless it is too
  /// short to be one, names a file or program, or is a standard setting such as CC.
  Secrets(const v1::Caller& caller, v1::Workload workload);

  /// Replaces each secret by its variable's name, and hides the value in each quoted line that is a
  /// whole entry of the environment.
  [[nodiscard]] std::string hide(const std::string& message) const;
  /// Replaces each secret by its variable's name.
  [[nodiscard]] v1::Workload hide(v1::Workload workload) const;

 private:
  /// What stands for each text.
  std::map<std::string, std::string> in_commands_;
  std::map<std::string, std::string> in_messages_;
};

/// Takes each hidden value from the caller's environment. Throws Error when that lacks one.
v1::Workload reveal_secrets(v1::Workload workload, const v1::Caller& caller);

bool has_hidden_value(const std::string& text);

}  // namespace truecost
