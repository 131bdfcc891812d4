#include "daemon/sweep/kernel_workload.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <fstream>

#include "models/kernels/kernels.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

std::string_view compiler_for(const fs::path& source) {
  if (source.extension() == ".c") return "clang-" TRUECOST_LLVM_MAJOR;
  return source.extension() == ".cpp" ? "clang++-" TRUECOST_LLVM_MAJOR
                                      : "flang-" TRUECOST_LLVM_MAJOR;
}

}  // namespace

void use_built_in_kernels(JobContext& job) {
  const fs::path folder = job.scratch / "kernels";
  fs::create_directories(folder);
  std::vector<std::string> compiles;
  std::vector<std::string> runs;
  for (const KernelFile& file : kernel_files()) {
    std::ofstream(folder / file.name) << file.text;
    if (!file.name.starts_with(job.spec.sweep->transform + '.')) continue;
    std::string flags;
    RE2::PartialMatch(std::string(file.text), "(?m)^(?://|!) Flags: (.*)$", &flags);
    compiles.push_back(fmt::format("truecost-cc {} -O3 -march=native {} {} -o {}.out",
                                   compiler_for(file.name), flags, file.name, file.name));
    runs.push_back(fmt::format("./{}.out", file.name));
  }
  Workload& workload = job.spec.workload;
  workload.build = fmt::to_string(fmt::join(compiles, " && "));
  workload.runs.push_back({fmt::to_string(fmt::join(runs, " && ")), 1});
  job.spec.caller.directory = folder;
  job.symbol_prefix = "kernel_";
}

}  // namespace truecost
