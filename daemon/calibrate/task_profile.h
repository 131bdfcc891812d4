// Where a task of the corpus spends its time, and which knobs bear on that.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/binary/binary_image.h"
#include "daemon/binary/source_lines.h"
#include "models/calibration/experiment_runner.h"

namespace truecost {

using FunctionLogs = std::map<std::string, FunctionLog>;

struct TaskProfile {
  Task task;
  std::vector<std::string> hot_functions;

  /// With no gain yet.
  [[nodiscard]] Observation observe(const FunctionLogs& logs) const;
};

/// `samples` are by offset in the image.
TaskProfile profile_task(const std::map<std::uint64_t, std::uint32_t>& samples,
                         const BinaryImage& image, const SourceLines& lines,
                         const FunctionLogs& logs);

}  // namespace truecost
