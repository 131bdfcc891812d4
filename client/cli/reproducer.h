// A folder that shows one of LLVM's faults with no project, store or daemon.
#pragma once

#include <truecost/v1/job.pb.h>

#include <filesystem>
#include <string>

#include "client/cli/report/document.h"
#include "daemon/store/store_reader.h"

namespace truecost {

struct Reproducer {
  /// What it shows, with the timings.
  Document story;
  v1::Plan plan;
  /// The function to compile, and its file. With none, all that the plan names.
  std::string symbol;
  std::string unit;

  /// Throws Error where the folder holds anything, or the store lacks the code.
  void write(const StoreReader& store, const v1::Job& job,
             const std::filesystem::path& folder) const;
};

}  // namespace truecost
