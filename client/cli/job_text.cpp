#include "client/cli/job_text.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/cli/model_text.h"
#include "client/cli/quantities.h"
#include "client/cli/table.h"
#include "daemon/check/printable.h"
#include "daemon/store/plan_messages.h"

namespace truecost {
namespace {

using Findings = google::protobuf::RepeatedPtrField<v1::Finding>;

/// How many rows of each list the brief form shows.
constexpr int kBriefRows = 8;
/// A smaller share of the time is not worth a remark.
constexpr double kNotableShare = 0.005;

int rows_shown(int size, Detail detail) {
  return detail == Detail::kBrief ? std::min(size, kBriefRows) : size;
}

std::string rows_left_out(int size, Detail detail) {
  const int more = size - rows_shown(size, detail);
  return more == 0 ? "" : fmt::format("  and {} more in `truecost report`\n", more);
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string indented(std::string_view text, std::string_view indent) {
  std::string lines(indent);
  for (const char character : text.substr(0, text.find_last_not_of('\n') + 1)) {
    lines += character;
    if (character == '\n') lines += indent;
  }
  return lines + '\n';
}

std::string ratio_with_interval(const v1::Speedup& speedup) {
  return fmt::format("{:.3f}x ({:.3f} to {:.3f})", speedup.value(), speedup.low(), speedup.high());
}

/// One line for each function or file. `names` gives what to call a symbol.
std::string plan_text(const v1::Plan& plan, const std::map<std::string, std::string>& names,
                      std::string_view indent) {
  std::map<std::string, std::set<std::string>> settings;
  for (const v1::Override& entry : plan.overrides()) {
    const auto name = names.find(entry.function());
    std::string place = name == names.end() ? entry.function() : name->second;
    if (!entry.unit().empty()) place += (place.empty() ? "all of " : " in ") + entry.unit();
    // A function whose copies differ has an entry for each.
    settings[place.empty() ? "everywhere" : place].insert(
        describe_setting(to_lever(entry), entry.value()));
  }
  std::string text;
  for (const auto& [place, list] : settings) {
    text += fmt::format("{}{}: {}\n", indent, place, fmt::join(list, " "));
  }
  return text;
}

std::string findings_text(const Findings& findings, Detail detail) {
  if (findings.empty()) return "";
  std::string text = "\nCandidates that went wrong and were passed over:\n";
  for (int index = 0; index < rows_shown(findings.size(), detail); ++index) {
    const v1::Finding& finding = findings[index];
    if (detail == Detail::kBrief) {
      text += fmt::format("  {}: {}\n", finding.outcome(), first_line(finding.detail()));
    } else {
      text +=
          fmt::format("  {}, with\n{}{}", finding.outcome(), plan_text(finding.plan(), {}, "    "),
                      indented(finding.detail(), "    | "));
    }
  }
  return text + rows_left_out(findings.size(), detail);
}

std::string tune_summary(const v1::TuneResult& result) {
  const v1::Speedup& speedup = result.speedup();
  std::string text = result.accepted() ? "Accepted" : "Nothing accepted";
  if (speedup.pairs() > 0) {
    text += fmt::format(": {} {} by {}, on {} of fresh runs",
                        result.accepted() ? "a speed-up of" : "the best candidate gave",
                        ratio_with_interval(speedup), result.metric(),
                        format_count(speedup.pairs(), "pair"));
  }
  text += ".\n";
  if (!result.verdict().empty()) text += indented(result.verdict(), "  ");
  if (const v1::ModelOutcome& model = result.model(); result.has_model()) {
    text += "  Over a build without the cost model: the model alone " +
            ratio_with_interval(model.alone());
    if (result.accepted() && !model.switched_off()) {
      text += ",\n  and with the plan " + ratio_with_interval(model.with_plan());
    }
    text += ".\n";
  }
  return text +
         fmt::format("  {} from {} in {} (building {}, running {}); noise {} in {}.\n",
                     format_count(result.trials(), "trial"), format_count(result.builds(), "build"),
                     format_duration(result.seconds()), format_duration(result.build_seconds()),
                     format_duration(result.run_seconds()), format_percent(result.noise()),
                     result.metric());
}

std::string functions_text(const v1::TuneResult& result, Detail detail) {
  if (result.functions().empty()) return "";
  std::vector<Row> rows = {{"Time", "In search", "File", "Function"}};
  for (int index = 0; index < rows_shown(result.functions_size(), detail); ++index) {
    const v1::HotFunction& function = result.functions(index);
    std::string gain = function.inlined() ? "inlined" : "-";
    if (function.speedup() > 0 && function.speedup() != 1) {
      gain = fmt::format("{:.2f}x", function.speedup());
    }
    rows.push_back({format_percent(function.share()), gain, function.unit(), function.name()});
  }
  return '\n' + format_table(">><<", rows) + rows_left_out(result.functions_size(), detail);
}

std::string untuned_text(const v1::TuneResult& result) {
  std::string text;
  if (result.fp_withheld_share() >= kNotableShare) {
    text += fmt::format(
        "\n{} of the time is in code where some knobs were held back to keep floating-point\n"
        "results bit for bit. {}\n",
        format_percent(result.fp_withheld_share()),
        result.fp_freeable_share() >= kNotableShare
            ? "To free them, build with -ffp-contract=off, or tune with\n"
              "--fp as-flags-allow and a --tolerance."
            : "They would reorder its arithmetic. If that is fine, build with\n"
              "-ffast-math, and tune with --fp as-flags-allow and a --tolerance.");
  }
  if (result.foreign_share() >= kNotableShare) {
    text += fmt::format(
        "\n{} of the time is in code that was not compiled through truecost-cc, such as system\n"
        "libraries, and cannot be tuned.\n",
        format_percent(result.foreign_share()));
  }
  return text;
}

std::string tune_text(const v1::TuneResult& result, Detail detail) {
  std::string text = tune_summary(result) + functions_text(result, detail);
  if (!result.plan().overrides().empty()) {
    std::map<std::string, std::string> names;
    for (const v1::HotFunction& function : result.functions()) {
      names[function.symbol()] = function.name();
    }
    text += "\nPlan:\n" + plan_text(result.plan(), names, "  ");
  }
  return text + untuned_text(result) + findings_text(result.findings(), detail);
}

Row sweep_row(const v1::SweepPoint& point, double scale) {
  const bool is_default = point.setting().empty();
  std::string speedup;
  if (!is_default && !point.changed()) {
    speedup = "same code";
  } else if (!is_default && point.speedup().value() > 0) {
    speedup = ratio_with_interval(point.speedup());
  }
  return {is_default ? "(LLVM's own)" : point.setting(),
          point.fired() ? "yes" : "no",
          point.has_predicted_cost() ? fmt::format("{:.4g}", point.predicted_cost()) : "-",
          point.cost() > 0 ? fmt::format("{:.2f} ({:.2f} to {:.2f})", point.cost() * scale,
                                         point.cost_low() * scale, point.cost_high() * scale)
                           : "-",
          speedup,
          point.decision()};
}

std::string sweep_text(const v1::SweepResult& result, Detail detail) {
  const bool cycles = result.metric() == "cycles";
  std::string text = fmt::format("Sweep of {} by {}, in {}.\n", result.transform(), result.metric(),
                                 format_duration(result.seconds()));
  const auto& points = result.points();
  for (auto point = points.begin(); point != points.end();) {
    const std::string& function = point->function();
    std::vector<Row> rows = {{"Setting", "Fired", "LLVM's cost",
                              cycles ? "Million cycles" : "Milliseconds", "Speed-up", "Decision"}};
    for (; point != points.end() && point->function() == function; ++point) {
      rows.push_back(sweep_row(*point, cycles ? 1e-6 : 1e3));
    }
    text += fmt::format("\n{}\n{}", function, format_table("<<>><<", rows));
  }
  if (points.empty()) text += "No hot function gave this transform a decision to make.\n";
  return text + findings_text(result.findings(), detail);
}

}  // namespace

std::string created(const v1::Job& job) {
  return fmt::format("{:%F %R}", fmt::localtime(job.created_unix_seconds()));
}

std::string outcome_in_brief(const v1::Job& job) {
  if (job.has_imported()) return "imported " + job.imported().file();
  if (job.has_sweep()) return "sweep " + job.sweep().transform();
  if (job.has_calibrate()) {
    const auto& models = job.calibrate().models();
    return fmt::format("{} of {} accepted", std::ranges::count_if(models, &v1::Model::accepted),
                       format_count(models.size(), "model"));
  }
  if (!job.has_tune()) return "";
  if (!job.tune().accepted()) return "nothing accepted";
  return fmt::format("accepted {:.2f}x", job.tune().speedup().value());
}

std::string state_name(const v1::Job& job) {
  static const std::map<v1::JobState, std::string> names = {{v1::JOB_STATE_QUEUED, "queued"},
                                                            {v1::JOB_STATE_RUNNING, "running"},
                                                            {v1::JOB_STATE_DONE, "done"},
                                                            {v1::JOB_STATE_FAILED, "failed"},
                                                            {v1::JOB_STATE_CANCELLED, "cancelled"}};
  const auto found = names.find(job.state());
  return found == names.end() ? "unknown" : found->second;
}

std::string result_text(const v1::Job& job, Detail detail) {
  if (job.has_imported()) return printable("Imported from " + job.imported().file() + ".\n");
  if (job.has_calibrate()) return printable(calibration_text(job.calibrate(), detail));
  return printable(job.has_sweep() ? sweep_text(job.sweep(), detail)
                                   : tune_text(job.tune(), detail));
}

std::string job_text(const v1::Job& job, const std::map<std::string, int>& outcomes) {
  std::vector<Row> facts = {{"folder", job.directory()}, {"build", job.workload().build()}};
  for (const v1::RunCommand& run : job.workload().runs()) {
    facts.push_back({run.weight() > 0 ? "run" : "check run", run.command()});
  }
  facts.push_back({"target", job.target()});
  facts.push_back({"compiler", job.tune().compiler()});
  std::vector<std::string> counts;
  counts.reserve(outcomes.size());
  for (const auto& [outcome, count] : outcomes) {
    counts.push_back(fmt::format("{} {}", count, outcome));
  }
  facts.push_back({"candidates", fmt::to_string(fmt::join(counts, ", "))});
  std::erase_if(facts, [](const Row& fact) { return fact[1].empty(); });

  std::string text = fmt::format("Job {}, {}, started {}\n{}", job.id(), state_name(job),
                                 created(job), format_table("<<", facts));
  if (!job.error().empty()) text += '\n' + indented(job.error(), "");
  const bool has_result = job.result_case() != v1::Job::RESULT_NOT_SET;
  return printable(text) + (has_result ? '\n' + result_text(job, Detail::kFull) : "");
}

std::string job_list(const std::vector<v1::Job>& jobs) {
  std::vector<Row> rows = {{"Job", "State", "Started", "Result", "Folder"}};
  for (const v1::Job& job : jobs) {
    rows.push_back({std::to_string(job.id()), state_name(job), created(job), outcome_in_brief(job),
                    job.directory()});
  }
  return printable(format_table("><<<<", rows, ""));
}

}  // namespace truecost
