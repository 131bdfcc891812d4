// The subcommands that read the database alone.

#include <set>

#include "client/cli/arguments/command_line.h"
#include "client/cli/report/csv_writer.h"
#include "client/cli/report_commands.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr const char* kReportExamples = R"(Examples:
  truecost report
  truecost report --format html --output report.html
  truecost report --project . --format csv --table mispredictions
  truecost report --db copy-of-truecost.db --job 12 --format json)";

constexpr const char* kExplainExamples = R"(Examples:
  truecost explain blend
  truecost explain 'image.cpp:Image::blend(float)' --job 12)";

constexpr const char* kCompareExamples = R"(Examples:
  truecost compare 12 15
  truecost compare 22.1.7 22.1.8 --project . --by time --max-loss 5%
  truecost compare x86_64-znver3 x86_64-icelake-server --json
The exit status is 3 where NEW lost.)";

constexpr const char* kReproduceExamples = R"(Examples:
  truecost reproduce
  truecost reproduce blend --job 12 --output blend-bug
  truecost reproduce --finding 1)";

constexpr std::uint64_t kMostCounted = 1'000'000;

struct ReportArguments {
  Selection where;
  std::optional<std::string> job;
  std::optional<std::string> count;
  std::string max_loss = "2%";
  std::string by = "gain";
  ReportOptions report;
  CompareOptions compare;
  ReproduceOptions reproduce;

  [[nodiscard]] Selection selection() const {
    Selection chosen = where;
    if (job) chosen.filter.job = parse_job("--job", *job);
    return chosen;
  }
};

void add_selection(CLI::App& command, ReportArguments& given, bool with_job = true) {
  OptionSection group(command, "Which jobs");
  if (with_job) group.value("--job", "ID", given.job, "Only this job");
  group.value("--project", "DIR", given.where.filter.project, "Only those in or under this folder")
      .value("--target", "NAME", given.where.filter.target, "Only those that measured this CPU")
      .value("--compiler", "VERSION", given.where.filter.compiler, "Only those with this compiler")
      .value("--db", "FILE", given.where.database, "Read this database");
}

CommandLine::Action report(ReportArguments& given) {
  ReportOptions& options = given.report;
  if (!std::set<std::string>{"text", "json", "csv", "html"}.contains(options.format)) {
    throw Error("--format takes text, json, csv or html, not '{}'", options.format);
  }
  if (!options.table.empty()) {
    CsvTable::named(options.table);
    if (options.format != "csv") throw Error("--table goes with --format csv");
  }
  if (given.count) options.last = parse_count("--last", *given.count, 1, kMostCounted);
  return [selection = given.selection(), &options] { return write_report(selection, options); };
}

CommandLine::Action compare(ReportArguments& given) {
  if (given.by != "gain" && given.by != "time")
    throw Error("--by takes gain or time, not '{}'", given.by);
  given.compare.by_time = given.by == "time";
  given.compare.max_loss = parse_fraction("--max-loss", given.max_loss);
  return [&] { return compare_jobs(given.where, given.compare); };
}

CommandLine::Action reproduce(ReportArguments& given) {
  if (given.count) {
    if (!given.reproduce.function.empty()) throw Error("give a function or --finding, not both");
    given.reproduce.finding =
        static_cast<int>(parse_count("--finding", *given.count, 1, kMostCounted));
  }
  return
      [&, selection = given.selection()] { return write_reproducer(selection, given.reproduce); };
}

}  // namespace

void add_report_commands(CommandLine& line) {
  auto& given = line.keep<ReportArguments>();
  auto& function = line.keep<std::string>();

  CLI::App& reporter = line.add("report", "Show stored results; needs no daemon", kReportExamples,
                                [&] { return report(given); });
  OptionSection(reporter, "Options")
      .value("--format", "FORMAT", given.report.format, "text (default), json, csv or html")
      .value("--table", "NAME", given.report.table,
             "For CSV: functions, tunings, steps, rejected, sweep, costs or mispredictions")
      .value("--last", "N", given.count, "So many jobs (default: 5 in text, 10 in HTML, else all)")
      .value("--output", "FILE", given.report.output, "Write here instead of standard output");
  add_selection(reporter, given);

  CLI::App& explainer =
      line.add("explain", "Say what a tuning did to one function, and why", kExplainExamples, [&] {
        return [&, selection = given.selection()] { return explain_function(selection, function); };
      });
  explainer.add_option("FUNCTION", function, "Its name or symbol, or a part of the name")
      ->required();
  add_selection(explainer, given);

  CLI::App& comparer = line.add("compare", "Compare two jobs, targets or compiler versions",
                                kCompareExamples, [&] { return compare(given); });
  comparer.add_option("OLD", given.compare.old_side, "A job, a target or a version")->required();
  comparer.add_option("NEW", given.compare.new_side, "Likewise")->required();
  OptionSection(comparer, "Options")
      .value("--by", "WHAT", given.by, "gain (default), or the tuned program's time")
      .value("--max-loss", "X", given.max_loss, "The loss that still passes (default: 2%)")
      .flag("--json", given.compare.json, "Print one JSON object");
  add_selection(comparer, given, /*with_job=*/false);

  CLI::App& reproducer =
      line.add("reproduce", "Write a misprediction, crash or wrong result as a reproducer",
               kReproduceExamples, [&] { return reproduce(given); });
  reproducer.add_option("FUNCTION", given.reproduce.function,
                        "A mispredicted one (default: the worst)");
  OptionSection(reproducer, "Options")
      .value("--finding", "N", given.count, "A candidate that went wrong, instead")
      .value("--output", "DIR", given.reproduce.folder, "The folder to make (default: reproducer)");
  add_selection(reproducer, given);
}

}  // namespace truecost
