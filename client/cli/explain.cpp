// `truecost explain`.

#include <iostream>
#include <map>

#include "client/cli/function_names.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"
#include "client/cli/report_commands.h"
#include "support/error.h"

namespace truecost {

int explain_function(const Selection& selection, const std::string& name) {
  const StoreReader store(selection.file());
  std::set<FunctionMention> known;
  std::map<FunctionMention, std::vector<std::int64_t>> jobs;
  for (const std::int64_t id : selection.jobs(store)) {
    for (const FunctionMention& function : store.hot_functions(id))
      jobs[*known.insert(function).first].push_back(id);
  }
  if (known.empty())
    throw Error("no tuning has ended yet, so there is nothing to explain; see `truecost tune`");
  const std::optional<FunctionMention> chosen = choose_function(name, known);
  if (!chosen) {
    throw Error(
        "no tuning has a hot function named '{}'. One that is inlined counts as part of its "
        "caller; `truecost report` lists the rest",
        name);
  }

  // The latest tuning, unless it kept an earlier one's plan in force.
  const std::vector<std::int64_t>& ids = jobs.at(*chosen);
  Job job = store.job(ids.back());
  for (auto id = ids.rbegin() + 1; id != ids.rend() && !job.tune->accepted; ++id) {
    Job earlier = store.job(*id);
    if (earlier.tune->accepted && earlier.directory == job.directory &&
        earlier.target == job.target)
      job = std::move(earlier);
  }
  const HotFunction& function =
      *std::ranges::find_if(job.tune->functions, [&](const HotFunction& each) {
        return each.symbol == chosen->symbol && each.unit == chosen->unit;
      });
  Document document = {
      Heading{fmt::format(
          "{} at {}", function.name,
          place_text(function.file.empty() ? function.unit : function.file, function.line))},
      Paragraph{fmt::format("Job {} in {}, with {} on {}", job.id, job.directory, compiler_of(job),
                            job.target),
                Tone::kQuiet}};
  add_explanation(store, job, function, document);
  add_attempts(store, job, function, document);
  std::cout << to_text(document);
  return 0;
}

}  // namespace truecost
