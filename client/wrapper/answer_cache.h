// The last answer to each compile's question, so that most compiles start no gRPC and parse no plan
// file.
#pragma once

#include <truecost/v1/service.pb.h>

#include <filesystem>
#include <optional>
#include <string>

namespace truecost::wrapper {

class AnswerCache {
 public:
  /// `origin` tells the daemon's answers from those of each plan file.
  AnswerCache(const std::filesystem::path& cache, const std::string& origin,
              const v1::GetPlanRequest& request);

  /// Nothing unless it was given under this revision of the plans, which must not be empty.
  [[nodiscard]] std::optional<v1::GetPlanResponse> current(const std::string& revision) const;
  /// However old. Its fingerprints keep it from any code that has changed since.
  [[nodiscard]] std::optional<v1::GetPlanResponse> last() const;
  /// Does nothing where the cache cannot be written.
  void keep(const std::string& revision, const v1::GetPlanResponse& answer) const;

 private:
  [[nodiscard]] std::string seal(const std::string& revision) const;

  std::string question_;
  std::filesystem::path file_;
  /// A seal, then the answer.
  std::optional<std::string> kept_;
};

}  // namespace truecost::wrapper
