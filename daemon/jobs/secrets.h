// Keeps a job's environment out of what is stored, logged or shown.
#pragma once

#include <truecost/v1/job.pb.h>

#include <string>
#include <utility>
#include <vector>

namespace truecost {

class Secrets {
 public:
  /// A secret is the value of a variable with a name such as API_TOKEN or DB_PASSWORD.
  explicit Secrets(const v1::Caller& caller);

  /// Replaces each secret, and the value in each line that is a whole entry of the environment.
  [[nodiscard]] std::string hide(std::string text) const;
  /// Replaces each secret by its variable's name.
  [[nodiscard]] v1::Workload hide(v1::Workload workload) const;
  /// Undoes that. Throws Error when the environment lacks one.
  [[nodiscard]] v1::Workload reveal(v1::Workload workload) const;

 private:
  [[nodiscard]] std::string without_secrets(std::string text) const;

  std::vector<std::string> environment_;
  /// Each with what stands for it, the longest first.
  std::vector<std::pair<std::string, std::string>> secrets_;
};

}  // namespace truecost
