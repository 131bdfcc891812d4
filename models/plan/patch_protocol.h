// How the daemon asks a paused compile for patches; see docs/internals/patching.md.
//
// A request is the path of a folder that holds kPatchPlan, whose watch list names the functions.
// The compile closes the connection when it is done.
#pragma once

#include <array>
#include <cstdint>
#include <iomanip>
#include <sstream>

namespace truecost {

/// Where in the pipeline a compile waits, in order.
enum class Pause : std::uint8_t { kStart, kBeforeInlining, kAfterInlining };

/// The socket for each.
inline constexpr std::array kPauseSockets = {"start", "before-inlining", "after-inlining"};

/// In the folder of a source that has watched functions.
inline constexpr const char* kPatchableObject = "patchable.o";
/// In its .comment section, before a space and the name of that folder.
inline constexpr const char* kPatchableStamp = "truecost patchable";

/// Written once every source of a command, or every module of a link, has paused.
inline constexpr const char* kAllPaused = "paused";

inline constexpr const char* kPatchPlan = "plan";
/// Written last. Beside it is a log, and for the Nth function a link named N to its patch, unless
/// its code is the patchable object's.
inline constexpr const char* kPatchesDone = "done";

/// Where the wrapper records links: in a folder for each output's name that the daemon has made, a
/// folder for each link. That has its arguments as a response file, and two symbolic links.
inline constexpr const char* kLinkRecords = "records";
inline constexpr const char* kLinkArguments = "arguments";
/// A second response file, which the first names. It lists the inputs that are bitcode.
inline constexpr const char* kLinkBitcode = "bitcode";
inline constexpr const char* kLinkDirectory = "directory";
inline constexpr const char* kLinkOutput = "output";
inline constexpr const char* kLinker = "ld.lld";

inline std::string response_line(const std::string& word) {
  return (std::ostringstream() << std::quoted(word) << '\n').str();
}

/// Follows a local symbol that was made global, before a number, a dot and its file's name in
/// hexadecimal. It starts as ThinLTO's does, so that whatever reads symbols drops it likewise.
inline constexpr const char* kPromotionMark = ".llvm.truecost.";

}  // namespace truecost
