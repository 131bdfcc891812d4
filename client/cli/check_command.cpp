// `truecost check`: the gate that keeps a plan file true.
#include <fmt/format.h>

#include <iostream>

#include "client/cli/caller.h"
#include "client/cli/commands.h"
#include "client/cli/committed_plan.h"
#include "client/cli/exported_plans.h"
#include "client/cli/plan_faults.h"
#include "client/cli/report/quantities.h"
#include "client/config/plan_file.h"
#include "support/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

fs::path plan_to_check() {
  if (const fs::path named = environment_variable(kPlanVariable); !named.empty())
    return fs::absolute(named);
  if (const std::optional<CommittedPlan> plan = CommittedPlan::find()) return plan->file();
  throw Error(
      R"(there is no plan to check; put plan = "truecost.plan" in truecost.toml, and run `truecost tune`)");
}

std::size_t entries_in(const PlanSet& set) {
  std::size_t count = 0;
  for (const CompilePlans& plans : set.compiles) count += plans.plan.size();
  return count;
}

}  // namespace

int check_plan(const std::string& build, std::optional<JobSpec> measurement, bool prune) {
  const fs::path file = plan_to_check();
  const std::string name = fs::proximate(file);
  PlanSet set = read_plan_file(name);
  const std::vector<PlanFault> faults = find_plan_faults(set, file, build, own_surroundings());
  const std::string share = format_count(faults.size(), "setting") + " of " + name;
  if (!faults.empty() && !prune) {
    std::cout << to_text({Paragraph{"Failed: the build leaves out " + share + '.', Tone::kBad},
                          fault_table(faults),
                          Paragraph{"`truecost tune` brings the plan up to date. `truecost check "
                                    "--prune` only drops these."}});
    return kExitFailure;
  }
  if (faults.empty()) {
    std::cout << to_text({Paragraph{fmt::format("Passed: the build applies all of {} ({}).", name,
                                                format_count(entries_in(set), "setting")),
                                    Tone::kGood}});
  } else {
    drop_entries(faults, set);
    write_plan_file(file, set);
    std::cout << to_text({Paragraph{"Dropped " + share +
                                    ". What they gained is lost until the next `truecost tune`."},
                          fault_table(faults)});
  }
  if (!measurement || !set.has_entries()) return 0;
  std::cout.flush();
  measurement->check = {file};
  return run_job(*std::move(measurement), {});
}

}  // namespace truecost
