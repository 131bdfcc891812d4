// What the wrapper tells the plugin through the environment: lld passes it no options, and ccache
// would hash them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace truecost {

/// Set for a job's link: the folder for the logs of link-time optimization.
inline constexpr const char* kLinkLogsVariable = "TRUECOST_LINK_LOGS";
/// Set where a job does a link again to pause it: the folder for each module's own.
inline constexpr const char* kLinkPauseVariable = "TRUECOST_LINK_PAUSE";
/// The folder in which an empty file marks each stale fingerprint.
inline constexpr const char* kStaleFolderVariable = "TRUECOST_STALE_FOLDER";

/// Set by `truecost check`: the file to which compiles add a line for each entry that they meet.
inline constexpr const char* kCheckLogVariable = "TRUECOST_CHECK_LOG";

/// The first of a line's fields there, which have tabs between them. An entry's are followed by its
/// unit, symbol and fingerprint.
inline constexpr std::string_view kEntryApplied = "applied";
inline constexpr std::string_view kEntryStale = "stale";
inline constexpr std::string_view kEntryUnsafe = "unsafe";
/// The wrapper's: followed by a unit, its compiler, its flags, why it is bare if it is, and the
/// plan file that it took.
inline constexpr std::string_view kUnitCompiled = "compiled";
inline constexpr std::string_view kLinkedWithPlugin = "linked";

/// How the line starts with which a compile says that it goes without a part of its plan.
inline constexpr std::string_view kLeftOutWarning = "truecost-cc: warning: left out ";

/// The file in the stale folder for an override that was left out as unsafe.
inline std::string unsafe_mark(std::string_view fingerprint, std::string_view knob,
                               std::string_view site) {
  // A site may be a callee's symbol, which can be longer than a file's name.
  constexpr std::size_t kLongestSite = 128;
  std::string name = std::string(fingerprint) + ' ' + std::string(knob) + ' ';
  name += site.substr(site.size() - std::min(site.size(), kLongestSite));
  std::ranges::replace(name, '/', '_');
  return name;
}

}  // namespace truecost
