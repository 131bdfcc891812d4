#include "daemon/trial/hot_code.h"

#include <fmt/format.h>

#include "support/error.h"

namespace truecost {

void explain_no_code(const JobContext& job, UserBuild& build, const Survey& survey) {
  const auto& units = build.units();
  if (units.empty()) {
    throw Error(
        "the build compiled nothing through truecost-cc. Put it in front of the compiler: "
        "`truecost-cc clang-22 ...`, `make CC='truecost-cc clang-22'`, or for CMake "
        "-DCMAKE_C_COMPILER_LAUNCHER=truecost-cc (and CXX), or for cargo "
        "RUSTC_WRAPPER=truecost-cc. If it is there, the build found all up "
        "to date; clean it first");
  }
  std::string passed_over;
  for (const auto& [key, unit] : units) {
    const std::string& reason = unit.report().passed_through;
    if (!reason.empty()) passed_over = fmt::format("{} was not tuned: {}", unit.name(), reason);
  }
  if (survey.images.empty()) {
    throw Error("the run executes none of the code that the build makes; check --run");
  }
  if (!passed_over.empty()) throw Error("no hot code can be tuned. {}", passed_over);
  for (const auto& [file, image] : survey.snapshot->images()) {
    if (!survey.images.contains(file) || !image.stripped()) continue;
    throw Error(
        "{} is stripped, and its link did not go through truecost-cc, so its functions "
        "cannot be told apart. For CMake, set CMAKE_<LANG>_LINKER_LAUNCHER=truecost-cc",
        file.string());
  }
  if (job.spec.workload.server) {
    throw Error(
        "during the load, the server that --start started hardly executed the code that went "
        "through truecost-cc. See that no other server answers --run, and give it more work");
  }
  const Seconds wall = survey.runs.front().front().measurement.completion.wall;
  throw Error(
      "the run is too short to time, or hardly executes the code that went through truecost-cc: "
      "{:.1f}% of its {:.0f} ms. Give that code more work",
      100 * survey.profile.our_share(), 1000 * wall.count());
}

void require_hot_code(const JobContext& job, UserBuild& build, const Survey& survey) {
  if (survey.profile.regions().empty() || survey.profile.our_share() < kLeastShare)
    explain_no_code(job, build, survey);
}

}  // namespace truecost
