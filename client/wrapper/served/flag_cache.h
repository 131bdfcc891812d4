// Keeps what plans come to on a command line, so that most compiles ask no daemon and parse no
// plan.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/wrapper/command/compile.h"
#include "client/wrapper/served/plan_origin.h"
#include "support/locations.h"

namespace truecost::wrapper {

struct PlanFlags {
  /// None where there is nothing to apply.
  Arguments flags;
  /// The fingerprints of entries for these files that were made for other text or other flags.
  std::vector<std::string> stale;
  /// Those of file-wide entries that apply.
  std::vector<std::string> fresh;
  /// Why each part of the plan that does not apply is left out.
  std::vector<std::string> left_out;
};

/// All files that no plan names share one entry for each folder and way of compiling.
class FlagCache {
 public:
  /// Make it before asking, so that an answer is never older than the generation it is kept under.
  FlagCache(const Compile& compile, const PlanOrigin& origin, const Locations& locations);

  /// Nothing if any plan has changed since.
  [[nodiscard]] std::optional<PlanFlags> current() const;
  /// However old.
  [[nodiscard]] std::optional<PlanFlags> last() const;
  /// Does nothing where the cache cannot be written.
  void keep(const PlanFlags& answer) const;

 private:
  /// Empty where that of the plans is not known.
  std::string generation_;
  /// All else that the answer depends on.
  std::string question_;
  std::filesystem::path file_;
  /// Those two, then the answer, with a zero byte after each word.
  std::vector<std::string> kept_;
};

}  // namespace truecost::wrapper
