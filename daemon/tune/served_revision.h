// A project's served overrides, sorted by what a job can tell about each, and the change to them
// that the job's result comes to.
#pragma once

#include "daemon/profile/program.h"
#include "daemon/store/store.h"

namespace truecost {

struct ServedProject {
  std::string id;
  std::filesystem::path folder;
  std::vector<StoredOverride> overrides;
};

/// Those that are for the code that the unit holds.
Plan served_counts(const ServedProject& project, const CompileUnit& unit);

class ServedRevision {
 public:
  using Units = std::map<CompileKey, CompileUnit>;

  /// Tells each hot unit which of them its builds are to keep. `logs` are the baseline's.
  ServedRevision(std::map<const CompileUnit*, ServedProject> projects, Units& units,
                 const std::vector<Region>& regions, const Program::Logs& logs);

  /// Those that bear on hot code, with no fingerprints, as a search has them.
  [[nodiscard]] const Plan& measured() const { return measured_; }
  /// How many others are for code that has been edited since.
  [[nodiscard]] std::size_t outdated() const { return outdated_.size(); }
  /// Those of them that are counts. Every warm function has some, so they go with any tuning.
  [[nodiscard]] const std::set<std::int64_t>& outdated_counts() const { return outdated_counts_; }
  /// The jobs that the measured ones come from.
  [[nodiscard]] std::set<std::int64_t> jobs() const;
  /// Whether an override of that plan can change a hot function's code.
  [[nodiscard]] bool bears_on(const OverrideKey& key, std::size_t function) const;

  /// Withdraws the measured overrides that `plan` lacks.
  [[nodiscard]] PlanChange keeping_only(const Plan& plan) const;
  /// Puts `plan` in the place of all measured overrides, and of those whose code has been edited.
  [[nodiscard]] PlanChange replacing_by(const Plan& plan, const std::string& target,
                                        bool fp_as_flags_allow) const;

 private:
  [[nodiscard]] bool is_outdated(const StoredOverride& entry, const CompileUnit& unit) const;
  /// Whether the project's folder holds several sources of that name.
  bool has_namesakes(const StoredOverride& entry, const std::filesystem::path& folder);

  /// For each hot unit.
  std::map<const CompileUnit*, ServedProject> projects_;
  Units& units_;
  /// For each hot function, the files and functions whose overrides reach it; a file has no symbol.
  std::vector<std::set<std::pair<std::string, std::string>>> reach_;
  Plan measured_;
  std::map<std::int64_t, StoredOverride> measured_rows_;
  std::set<std::int64_t> outdated_;
  std::set<std::int64_t> outdated_counts_;
  std::map<std::filesystem::path, std::multiset<std::string>> source_names_;
};

}  // namespace truecost
