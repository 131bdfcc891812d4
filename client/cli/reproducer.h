// A folder that shows one of LLVM's faults with no project, store or daemon.
#pragma once

#include <filesystem>
#include <string>

#include "client/cli/report/document.h"
#include "daemon/store/store_reader.h"
#include "models/records/job.h"

namespace truecost {

struct Reproducer {
  /// What it shows, with the timings.
  Document story;
  Plan plan;
  /// The function to compile, and its file. With none, all that the plan names.
  std::string symbol;
  std::string unit;

  /// Throws Error where the folder holds anything, or the store lacks the code.
  void write(const StoreReader& store, const Job& job, const std::filesystem::path& folder) const;
};

}  // namespace truecost
