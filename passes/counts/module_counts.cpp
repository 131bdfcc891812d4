#include "passes/counts/module_counts.h"

#include "passes/compat/instrumentation.h"
#include "passes/compat/rust.h"
#include "passes/counts/annotate.h"
#include "passes/counts/instrument.h"
#include "passes/plugin_options.h"

namespace truecost::passes {

bool ModuleCounts::gather(ModulePlan& plan, Module& module, const std::string& log_folder) {
  if (option::count == option::Counting::kOff || !plan.is_watching()) return false;
  layout_ = instrument(plan, module, host_, log_folder + "/..",
                       option::count == option::Counting::kAtomic);
  skips_optimizer_ = is_rust(module);
  return true;
}

bool ModuleCounts::apply(ModulePlan& plan, Module& module) {
  if (!annotate(plan, module, host_)) return false;
  plan.note_counted();
  view_.emplace(host_.modules->getResult<llvm::ProfileSummaryAnalysis>(module));
  return true;
}

void ModuleCounts::before_pass(const llvm::Any& unit) {
  if (!view_) return;
  Function* function = function_of(unit);
  // The inliner sees to this itself, for each caller in its cycle.
  const bool is_one = function != nullptr && unwrap<llvm::LazyCallGraph::SCC>(unit) == nullptr;
  view_->show(is_one && !function->hasProfileData() ? SummaryView::Sight::kNothing
                                                    : SummaryView::Sight::kWhole);
  // All its counted calls have been inlined, but code that never ran may still call it.
  if (is_one && function->hasProfileData() && function->getEntryCount()->getCount() == 0)
    function->setEntryCount(kRareCount);
}

}  // namespace truecost::passes
