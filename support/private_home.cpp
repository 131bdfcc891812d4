#include "support/private_home.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <string_view>

namespace truecost {
namespace {

namespace fs = std::filesystem;
using Names = std::span<const std::string_view>;

// The folders that the wrapper makes come first. It runs under the build's umask.
constexpr std::size_t kWrappersFoldersInState = 4;
constexpr auto kInState = std::to_array<std::string_view>(
    {"ledger", "servers", "stamps", "warnings", "outage", "generation", "generation.new",
     "revision", "socket", "trial-outputs", "trial-outputs.lock", "truecost.db",
     "truecost.db-journal", "truecost.db-shm", "truecost.db-wal", "truecostd.lock", "truecostd.log",
     "truecostd.toml"});
constexpr std::size_t kWrappersFoldersInCache = 4;
constexpr auto kInCache =
    std::to_array<std::string_view>({"compilers", "flags", "plans", "projects", "job"});

bool is_open_to_others(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0;
}

void create_private_folder(const fs::path& folder) {
  if (::mkdir(folder.c_str(), S_IRWXU) != 0) {
    if (errno != ENOENT || !folder.has_relative_path()) return;
    create_private_folder(folder.parent_path());
    if (::mkdir(folder.c_str(), S_IRWXU) != 0) return;
  }
  // A umask can take the owner's rights too.
  ::chmod(folder.c_str(), S_IRWXU);
}

bool holds_only(const fs::path& folder, Names ours, const fs::path& cache) {
  std::error_code error;
  // The sticky bit marks a folder for everyone, such as /tmp, even while it is empty.
  if ((fs::status(folder, error).permissions() & fs::perms::sticky_bit) != fs::perms::none)
    return false;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path != cache && std::ranges::count(ours, path.filename().native()) == 0) return false;
  }
  return !error;
}

void close_folder(const fs::path& folder, Names ours, const Locations& locations) {
  if (!is_open_to_others(folder)) return;
  for (const std::string_view name : ours) {
    if (std::error_code missing; !fs::is_symlink(folder / name, missing))
      close_to_others(folder / name);
  }
  if (!locations.named_by_user || holds_only(folder, ours, locations.cache))
    close_to_others(folder);
}

void create_folders_if_open(const fs::path& folder, Names names) {
  if (!is_open_to_others(folder)) return;
  for (const std::string_view name : names) create_private_folder(folder / name);
}

}  // namespace

void create_private_home(const Locations& locations) {
  create_private_folder(locations.state);
  create_private_folder(locations.cache);
  close_home_to_others(locations);
  create_folders_if_open(locations.state, Names(kInState).first(kWrappersFoldersInState));
  create_folders_if_open(locations.cache, Names(kInCache).first(kWrappersFoldersInCache));
}

void close_home_to_others(const Locations& locations) {
  close_folder(locations.state, kInState, locations);
  close_folder(locations.cache, kInCache, locations);
}

void close_to_others(const fs::path& path) {
  // Only where needed, since the wrapper takes a change of the store's status for a new store.
  if (!is_open_to_others(path)) return;
  std::error_code not_ours;
  fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  not_ours);
}

}  // namespace truecost
