// The plan file that truecost.toml names. It is the truth, and the store only follows it.
#pragma once

#include <filesystem>
#include <optional>

#include "client/connection/daemon_client.h"

namespace truecost {

class CommittedPlan {
 public:
  /// That of the current folder. Throws Error for a broken truecost.toml.
  static std::optional<CommittedPlan> find();

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// From the current folder.
  [[nodiscard]] std::string name() const;

  /// Before a tuning: has the store serve this folder just what the file holds.
  void hand_to(const DaemonClient& daemon, const JobSpec& spec) const;
  /// After it: writes what the store now serves. Given the spec, it also drops the entries that the
  /// job's build shows to be outdated.
  void take_result(const Job& job, const JobSpec* spec) const;

 private:
  CommittedPlan(std::filesystem::path config, std::filesystem::path file)
      : config_(std::move(config)), file_(std::move(file)) {}

  [[nodiscard]] bool is_gates_build(const std::string& command) const;
  [[nodiscard]] bool changed_since(const Job& job) const;

  std::filesystem::path config_;
  std::filesystem::path file_;
};

}  // namespace truecost
