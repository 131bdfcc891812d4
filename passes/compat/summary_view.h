// Chooses what LLVM's passes see of a module's profile, for as long as it lives.
#pragma once

#include <llvm/Analysis/ProfileSummaryInfo.h>

namespace truecost::passes {

class SummaryView {
 public:
  enum class Sight : std::uint8_t {
    kWhole,
    /// The inliner goes by its thresholds, and not by the cycles that it expects to save.
    kThresholdsOnly,
    /// As if there were none. Its mere presence changes LLVM's rules for code without counts.
    kNothing
  };

  /// The module must have a profile.
  explicit SummaryView(llvm::ProfileSummaryInfo& profile);
  SummaryView(const SummaryView&) = delete;
  SummaryView& operator=(const SummaryView&) = delete;
  ~SummaryView() { show(Sight::kWhole); }

  void show(Sight sight);

 private:
  std::unique_ptr<llvm::ProfileSummary>& shown_;
  /// By Sight; the one in view is null.
  std::array<std::unique_ptr<llvm::ProfileSummary>, 3> others_;
  Sight sight_ = Sight::kWhole;
};

}  // namespace truecost::passes
