// What wrappers note for `truecost status`. It is plain files, so that a compile needs no daemon
// and no lock. A note that cannot be written is dropped.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/plan/plan.h"

namespace truecost {

class Ledger {
 public:
  explicit Ledger(const std::filesystem::path& state) : folder_(state / "ledger") {}

  static constexpr std::string_view kTuned = "tuned";
  static constexpr std::string_view kLeftOut = "with some of its plan left out";
  /// `outcome` is one of those, or why the compiler ran bare.
  void count(std::string_view outcome) const;
  [[nodiscard]] std::map<std::string, std::uintmax_t> counts() const;

  /// Holds an empty file for each fingerprint that a compile found stale. Creates it.
  [[nodiscard]] std::filesystem::path stale_folder() const;
  void mark(const std::string& fingerprint, bool stale) const;
  [[nodiscard]] bool is_stale(const std::string& fingerprint) const;
  /// Whether the last compile left the override out, as not shown to be safe.
  [[nodiscard]] bool is_unsafe(const OverrideKey& key) const;

  /// The plan files that builds have used, whose entries those fingerprints may belong to. Returns
  /// whether it is new.
  bool note_plan_file(const std::filesystem::path& file) const;
  /// Those that still exist.
  [[nodiscard]] std::vector<std::filesystem::path> plan_files() const;

  /// For an output whose build tool does not know that it depends on these files.
  void note_output(const std::filesystem::path& output,
                   const std::vector<std::filesystem::path>& plans) const;
  /// Those that are older than their plans, sorted. Forgets those that are gone.
  [[nodiscard]] std::vector<std::filesystem::path> stale_outputs() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace truecost
