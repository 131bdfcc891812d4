#include "client/cli/model_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/quantities.h"
#include "client/cli/table.h"

namespace truecost {
namespace {

std::string held_out_text(const v1::HeldOut& test) {
  if (test.kernels() == 0) return "";
  return fmt::format(
      "  On those: {:.3f}x ({:.3f} to {:.3f}). Of {} with a choice of width, LLVM gets {}\n"
      "  wrong and loses {} of the time; the model gets {} wrong and loses {}.\n",
      test.speedup(), test.low(), test.high(), format_count(test.loops(), "loop"),
      test.llvm().wrong(), format_percent(test.llvm().time_lost()), test.model().wrong(),
      format_percent(test.model().time_lost()));
}

std::string proposals_text(const v1::Model& model, Detail detail) {
  std::vector<Row> rows = {{"Change", "Kernels", "Speed-up, by data", "Verdict"}};
  for (const v1::Proposal& proposal : model.proposals()) {
    if (detail == Detail::kBrief && !proposal.kept()) continue;
    const auto [worst, best] = std::ranges::minmax(proposal.speedups());
    rows.push_back({proposal.name(), std::to_string(proposal.changed()),
                    proposal.changed() == 0 ? "" : fmt::format("{:.2f}x to {:.2f}x", worst, best),
                    proposal.verdict().substr(0, proposal.verdict().find('\n'))});
  }
  if (detail == Detail::kBrief) std::ranges::for_each(rows, &Row::pop_back);
  return rows.size() == 1 ? "" : format_table("<>><", rows);
}

}  // namespace

std::string calibration_text(const v1::CalibrateResult& result, Detail detail) {
  std::string text = fmt::format("Calibrated in {}, from {}", format_duration(result.seconds()),
                                 format_count(result.experiments(), "experiment"));
  text += result.resumed_experiments() == 0 ? ".\n" : ", going on where the last run ended.\n";
  for (const v1::Model& model : result.models()) {
    text += fmt::format(
        "\n{} with LLVM {}: {}, since {}.\n{}{}", model.march(), model.llvm_version(),
        model.accepted() ? "the model is served" : "no new model is served", model.verdict(),
        held_out_text(model.held_out()),
        model.accepted() || detail == Detail::kFull ? proposals_text(model, detail) : "");
  }
  if (std::ranges::any_of(result.models(), &v1::Model::accepted)) {
    text +=
        "\nEvery matching compile through truecost-cc now gets its model; rebuild to apply it. A\n"
        "model can still slow a given program: `truecost tune` finds out, and TRUECOST_MODEL=off "
        "or\n"
        "`model = false` in truecost.toml keeps it out.\n";
  }
  return text;
}

}  // namespace truecost
