#include "daemon/store/plan_stamps.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdio>
#include <fstream>
#include <sstream>

namespace truecost {

std::filesystem::path PlanStamps::of_plans(std::string_view compiler, std::string_view flags,
                                           std::string_view unit) const {
  const std::string key = fmt::format("{}\n{}\n{}", compiler, flags, unit);
  return state_ / "stamps" / fmt::format("{:016x}", XXH3_64bits(key.data(), key.size()));
}

// With no generation, as on a full disk, wrappers ask the daemon.
void PlanStamps::write_generation(const std::string& text) const {
  const std::filesystem::path draft = state_ / "generation.new";
  ::unlink((state_ / "generation").c_str());
  if ((std::ofstream(draft) << text).flush())
    ::rename(draft.c_str(), (state_ / "generation").c_str());
}

std::string PlanStamps::read_generation(const std::filesystem::path& database) const {
  const std::filesystem::path file = state_ / "generation";
  const auto changed = [](const std::filesystem::path& path) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  };
  if (changed(file) < changed(database)) return "";
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

// Nothing depends on a stamp that is missing.
void PlanStamps::touch(const std::filesystem::path& stamp) {
  ::utimensat(AT_FDCWD, stamp.c_str(), nullptr, 0);
}

}  // namespace truecost
