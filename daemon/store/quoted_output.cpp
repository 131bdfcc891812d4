#include "daemon/store/quoted_output.h"

#include <re2/re2.h>

namespace truecost {
namespace {

void edit_findings(auto& holder, const MessageEdit& edit) {
  for (Finding& finding : holder.findings) finding.detail = edit(finding.detail);
}

}  // namespace

std::string without_quoted_output(std::string message) {
  static const RE2 quote(R"((?m)^  .*(?:\n  .*)*)", RE2::Latin1);
  RE2::GlobalReplace(&message, quote, "  [not stored]");
  return message;
}

void edit_messages(Job& job, const MessageEdit& edit) {
  job.error = edit(job.error);
  if (job.tune) edit_findings(*job.tune, edit);
  if (job.check) job.check->verdict = edit(job.check->verdict);
  if (job.sweep) edit_findings(*job.sweep, edit);
}

void edit_messages(TuneCheckpoint& checkpoint, const MessageEdit& edit) {
  edit_findings(checkpoint, edit);
}

}  // namespace truecost
