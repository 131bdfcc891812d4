// What a command prints can hold any secret in any form, so it is shown to those who follow the job
// and never kept. A message quotes it in indented lines.
#pragma once

#include <functional>
#include <string>
#include "models/records/checkpoint.h"
#include "models/records/job.h"

namespace truecost {

std::string without_quoted_output(std::string message);

using MessageEdit = std::function<std::string(std::string)>;

/// Replaces each message that may quote a command.
void edit_messages(Job& job, const MessageEdit& edit);
void edit_messages(TuneCheckpoint& checkpoint, const MessageEdit& edit);

}  // namespace truecost
