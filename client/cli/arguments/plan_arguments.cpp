// The subcommands that show and change what is served.

#include "client/cli/arguments/command_line.h"
#include "client/cli/commands.h"

namespace truecost {
namespace {

constexpr const char* kExportExamples = R"(Example:
  truecost export truecost.plan
  echo 'plan = "truecost.plan"' >> truecost.toml

With that line, builds use the file, and `truecost tune` keeps it up to date by itself.)";

struct PlanArguments {
  std::string file;
  std::optional<std::string> job;
  bool all = false;
  bool json = false;
  bool model = false;
  bool undo = false;
};

}  // namespace

void add_plan_commands(CommandLine& line) {
  auto& given = line.keep<PlanArguments>();
  CLI::App& writer = line.add(
      "export", "Merge this project's plans and the cost model into a file to commit",
      kExportExamples, [&] { return [&] { return export_plans(given.file, given.all); }; });
  writer.add_option("FILE", given.file, "The file to write or add to, or - for standard output")
      ->required();
  writer.add_flag("--all", given.all, "Also the plans of other projects");
  line.add("import", "Check an exported file, and add its plans to this folder's project",
           "Example:\n  truecost import truecost.plan",
           [&] { return [&] { return import_plans(given.file); }; })
      .add_option("FILE", given.file, "From `truecost export`")
      ->required();
  CLI::App& publisher =
      line.add("publish", "Send this project's plans to the shared daemon",
               "Example:\n  TRUECOST_SERVER=tune.example.com:7433 TRUECOST_TOKEN=$(cat token) "
               "truecost publish",
               [&] { return [&] { return publish_plans(given.all, given.model); }; });
  publisher.add_flag("--all", given.all, "Also the plans of other projects");
  publisher.add_flag("--model", given.model,
                     "Also the cost model, which then applies to every compile");
  line.add("history", "List every plan and model that has been served", "",
           [] { return show_history; });
  CLI::App& rollback = line.add(
      "rollback", "Withdraw a plan or model, and serve again what it replaced",
      "Examples:\n  truecost rollback\n  truecost rollback 12\n  truecost rollback --undo", [&] {
        return [&, id = given.job ? parse_job("JOB", *given.job) : 0] {
          return roll_back(id, given.undo);
        };
      });
  rollback.add_option("JOB", given.job, "From `truecost history` (default: this project's latest)");
  rollback.add_flag("--undo", given.undo, "Serve again what a rollback withdrew");

  line.add("knobs", "List every decision that can be overridden", "",
           [&] { return [&] { return list_knobs(given.json); }; })
      .add_flag("--json", given.json, "Print a JSON array");
}

}  // namespace truecost
