#include "daemon/store/plan_stamps.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <fstream>
#include <random>

namespace truecost {

std::filesystem::path PlanStamps::of_plans(std::string_view compiler, std::string_view flags,
                                           std::string_view unit) const {
  const std::string key = fmt::format("{}\n{}\n{}", compiler, flags, unit);
  return state_ / "stamps" / fmt::format("{:016x}", XXH3_64bits(key.data(), key.size()));
}

// A wrapper that meets a missing or short text only asks the daemon.
void PlanStamps::begin_revision() const {
  end_revision();
  std::random_device random;
  std::ofstream(revision()) << fmt::format("{:08x}{:08x}", random(), random());
}

void PlanStamps::end_revision() const { ::unlink(revision().c_str()); }

// Nothing depends on a stamp that is missing.
void PlanStamps::touch(const std::filesystem::path& stamp) {
  ::utimensat(AT_FDCWD, stamp.c_str(), nullptr, 0);
}

}  // namespace truecost
