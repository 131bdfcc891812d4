#include "passes/compat/summary_view.h"

namespace truecost::passes {
namespace {

using Summary = std::unique_ptr<llvm::ProfileSummary>;

// It is private, and no method takes it away. An explicit instantiation may name any member.
Summary& summary_of(llvm::ProfileSummaryInfo& profile);
template <Summary llvm::ProfileSummaryInfo::* Member>
struct SummaryAccess {
  friend Summary& summary_of(llvm::ProfileSummaryInfo& profile) { return profile.*Member; }
};
template struct SummaryAccess<&llvm::ProfileSummaryInfo::Summary>;

}  // namespace

SummaryView::SummaryView(llvm::ProfileSummaryInfo& profile) : shown_(summary_of(profile)) {}

void SummaryView::show(Sight sight) {
  const auto stored = [this](Sight each) -> Summary& { return others_.at(static_cast<int>(each)); };
  stored(std::exchange(sight_, sight)) = std::move(shown_);
  if (sight == Sight::kThresholdsOnly && !stored(sight)) {
    llvm::ProfileSummary& whole = *stored(Sight::kWhole);
    // The inliner weighs cycles only for the plain kind of instrumentation.
    stored(sight) = std::make_unique<llvm::ProfileSummary>(
        whole.getKind() == llvm::ProfileSummary::PSK_Instr ? llvm::ProfileSummary::PSK_CSInstr
                                                           : whole.getKind(),
        whole.getDetailedSummary(), whole.getTotalCount(), whole.getMaxCount(),
        whole.getMaxInternalCount(), whole.getMaxFunctionCount(), whole.getNumCounts(),
        whole.getNumFunctions());
  }
  shown_ = std::move(stored(sight));
}

}  // namespace truecost::passes
