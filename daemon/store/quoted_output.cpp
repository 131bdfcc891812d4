#include "daemon/store/quoted_output.h"

#include <re2/re2.h>

namespace truecost {
namespace {

void edit_findings(auto& holder, const MessageEdit& edit) {
  for (v1::Finding& finding : *holder.mutable_findings())
    finding.set_detail(edit(finding.detail()));
}

}  // namespace

std::string without_quoted_output(std::string message) {
  static const RE2 quote(R"((?m)^  .*(?:\n  .*)*)", RE2::Latin1);
  RE2::GlobalReplace(&message, quote, "  [not stored]");
  return message;
}

void edit_messages(v1::Job& job, const MessageEdit& edit) {
  job.set_error(edit(job.error()));
  if (job.has_tune()) edit_findings(*job.mutable_tune(), edit);
  if (job.has_sweep()) edit_findings(*job.mutable_sweep(), edit);
}

void edit_messages(v1::TuneCheckpoint& checkpoint, const MessageEdit& edit) {
  edit_findings(checkpoint, edit);
}

}  // namespace truecost
