// What all kinds of job have in a report.

#include <fmt/format.h>

#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"

namespace truecost {
namespace {

constexpr int kFindingsInBrief = 8;

void add_findings(const Job& job, Detail detail, Document& document) {
  const std::vector<Finding> findings = findings_of(job);
  if (findings.empty()) return;
  document.emplace_back(Heading{"Candidates that went wrong and were passed over"});
  if (detail == Detail::kBrief) {
    Table table{.kinds = "<", .rows_in_text = kFindingsInBrief};
    for (const Finding& finding : findings) {
      table.rows.push_back(
          {finding.outcome + ": " + finding.detail.substr(0, finding.detail.find('\n'))});
    }
    document.emplace_back(std::move(table));
    return;
  }
  document.emplace_back(Paragraph{
      fmt::format("`truecost reproduce --job {} --finding N` writes one as a reproducer.", job.id),
      Tone::kQuiet});
  for (int number = 0; const Finding& finding : findings) {
    document.emplace_back(Fold{fmt::format("Finding {}: {}", ++number, finding.outcome)});
    document.emplace_back(Verbatim{plan_lines(finding.plan)});
    document.emplace_back(Verbatim{{finding.detail}});
  }
}

void add_result(const StoreReader* store, const Job& job, Detail detail, Document& document) {
  if (job.imported) document.emplace_back(Paragraph{"Imported from " + job.imported->file + '.'});
  if (job.tune) add_tuning(store, job, detail, document);
  if (job.check) add_check(job, document);
  if (job.sweep) add_sweep(job, detail, document);
  if (job.calibrate) add_calibration(job, detail, document);
  add_findings(job, detail, document);
}

}  // namespace

void add_job(const StoreReader& store, const Job& job, Detail detail, Document& document) {
  Table facts{.kinds = "<$", .rows = {{"folder", job.directory}, {"build", job.workload.build}}};
  if (job.workload.server) facts.rows.push_back({"server", job.workload.server->start});
  for (const RunCommand& run : job.workload.runs) {
    facts.rows.push_back({run.weight > 0 ? "run" : "check run", run.command});
  }
  facts.rows.push_back({"machine", machine_of(job)});
  facts.rows.push_back({"compiler", compiler_of(job)});
  std::string counts;
  for (const auto& [outcome, count] : store.trial_outcomes(job.id)) {
    counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", count, outcome);
  }
  facts.rows.push_back({"candidates", counts});
  std::erase_if(facts.rows, [](const auto& fact) { return fact[1].text.empty(); });

  document.emplace_back(
      Title{fmt::format("Job {}, {}, started {}", job.id, state_name(job), created(job))});
  document.emplace_back(std::move(facts));
  if (!job.error.empty()) document.emplace_back(Paragraph{job.error, Tone::kBad});
  add_result(&store, job, detail, document);
}

Document result_of(const Job& job) {
  Document document;
  add_result(nullptr, job, Detail::kBrief, document);
  return document;
}

Table job_table(const std::vector<Job>& jobs) {
  Table table{.kinds = "><><$", .titles = {"Job", "State", "Started", "Result", "Folder"}};
  for (const Job& job : jobs) {
    table.rows.push_back({{std::to_string(job.id), job.id},
                          state_name(job),
                          {created(job), job.created_unix_seconds},
                          outcome_in_brief(job),
                          job.directory});
  }
  return table;
}

}  // namespace truecost
