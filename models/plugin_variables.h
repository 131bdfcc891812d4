// What the wrapper tells the plugin through the environment: lld passes it no options, and ccache
// would hash them.
#pragma once

namespace truecost {

/// Set for a job's link: the folder for the logs of link-time optimization.
inline constexpr const char* kLinkLogsVariable = "TRUECOST_LINK_LOGS";
/// The folder in which an empty file marks each stale fingerprint.
inline constexpr const char* kStaleFolderVariable = "TRUECOST_STALE_FOLDER";

}  // namespace truecost
