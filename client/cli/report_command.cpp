// `truecost report`.

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "client/cli/report/csv_writer.h"
#include "client/cli/report/job_json.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/sections.h"
#include "client/cli/report_commands.h"
#include "support/cpus.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/locations.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using JobIds = std::span<const std::int64_t>;

constexpr std::size_t kJobsInText = 5;
constexpr std::size_t kJobsInPage = 10;
constexpr const char* kNoJobs = "No jobs yet; `truecost tune` starts one.";

Document document_of(const StoreReader& store, JobIds ids, std::size_t left_out, Detail detail) {
  Document document;
  if (ids.empty()) document.emplace_back(Paragraph{kNoJobs});
  if (left_out > 0) {
    document.emplace_back(Paragraph{
        format_count(left_out, "older job") + " not shown; see `truecost jobs`, --job and --last.",
        Tone::kQuiet});
  }
  // A terminal shows the end, and a page the start.
  for (std::size_t index = 0; index < ids.size(); ++index) {
    add_job(store, store.job(ids[detail == Detail::kPage ? ids.size() - 1 - index : index]), detail,
            document);
  }
  return document;
}

/// On all cores, and with only a few jobs in memory.
void write_each(JobIds ids, std::ostream& out,
                const std::function<std::string(std::int64_t)>& text_of) {
  constexpr std::size_t kAtOnce = 64;
  for (std::vector<std::string> texts; !ids.empty(); ids = ids.subspan(texts.size())) {
    texts.resize(std::min(kAtOnce, ids.size()));
    run_side_by_side(texts.size(), allowed_cpus().size(),
                     [&](std::size_t index) { texts[index] = text_of(ids[index]); });
    for (const std::string& text : texts) out << text;
  }
}

void write_json(const StoreReader& store, JobIds ids, std::ostream& out) {
  out << R"({"jobs": [)";
  write_each(ids, out, [&](std::int64_t id) {
    return (id == ids.front() ? "\n" : ",\n") +
           job_json(store, store.job(id)).dump(ids.size() == 1 ? 2 : -1);
  });
  out << "\n]}\n";
}

void write_csv(const StoreReader& store, JobIds ids, std::string name, std::ostream& out) {
  if (name.empty()) {
    const Job latest = ids.empty() ? Job() : store.job(ids.back());
    name = latest.sweep ? "sweep" : "functions";
    if (latest.calibrate) name = "costs";
  }
  const CsvTable& table = CsvTable::named(name);
  out << table.heading();
  write_each(ids, out, [&](std::int64_t id) {
    return table.rows(job_json(store, store.job(id), /*with_candidates=*/name == "rejected"));
  });
}

bool is_part_of(const fs::path& database, const fs::path& file) {
  return std::ranges::any_of(std::array{"", "-wal", "-shm"}, [&](const char* suffix) {
    std::error_code missing;
    return fs::equivalent(database.string() + suffix, file, missing);
  });
}

}  // namespace

fs::path Selection::file() const {
  return database.empty() ? Locations::from_environment().database() : database;
}

std::vector<std::int64_t> Selection::jobs(const StoreReader& store) const {
  std::vector<std::int64_t> ids = store.job_ids(filter);
  if (!ids.empty() || store.job_ids({}).empty()) return ids;
  if (store.job_ids({.job = filter.job}).empty())
    throw Error("there is no job {} in {}", filter.job, file().string());
  throw Error(
      "no job in {} fits --project, --target and --compiler; `truecost report` shows each job's",
      file().string());
}

int write_report(const Selection& selection, const ReportOptions& options) {
  const StoreReader store(selection.file());
  const std::vector<std::int64_t> all = selection.jobs(store);
  if (all.empty() && selection.filter.job != 0) throw Error("{}", kNoJobs);
  if (all.empty() && options.format != "text") std::cerr << kNoJobs << '\n';
  std::size_t most = options.format == "text" ? kJobsInText : all.size();
  if (options.format == "html") most = kJobsInPage;
  const JobIds ids =
      JobIds(all).last(std::min(all.size(), options.last == 0 ? most : options.last));

  const bool to_file = !options.output.empty() && options.output != "-";
  if (to_file && (is_part_of(selection.file(), options.output) ||
                  is_part_of(Selection().file(), options.output))) {
    throw Error("--output {} would overwrite the database", options.output.string());
  }
  std::ofstream file;
  if (to_file) file.open(options.output);
  std::ostream& out = to_file ? file : std::cout;
  if (options.format == "json") write_json(store, ids, out);
  if (options.format == "csv") write_csv(store, ids, options.table, out);
  if (options.format == "html")
    out << to_html(document_of(store, ids, all.size() - ids.size(), Detail::kPage));
  if (options.format == "text") {
    out << to_text(document_of(store, ids, all.size() - ids.size(), Detail::kFull),
                   to_file ? TextStyle() : TextStyle::of_standard_output());
  }
  if (to_file && !file.flush())
    throw Error("cannot write {}: {}", options.output.string(), describe_errno());
  return 0;
}

}  // namespace truecost
