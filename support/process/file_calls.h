// Has the kernel hold each system call that names a file until we have seen it, by a seccomp
// filter with a listener. All other calls run at full speed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace truecost {

enum class FileCall : std::uint8_t {
  kRead,
  kExecute,
  /// Writes it from nothing.
  kWrite,
  /// Opens it for writing, and leaves what it holds.
  kAmend,
  /// Renames or removes it, or makes it a link. Unlike the others, it does not follow links.
  kReplace,
  kTouch,
  /// Opens it for both reading and writing.
  kUpdate,
  kUpdateOrCreate,
};

/// For the calling process and all that it starts. Returns the listener, or -1 where the system
/// does not allow it. It does not allocate, so it may follow a fork. An exec that is given this
/// very pointer is not held, since its parent waits for it and could not let it go.
int hold_file_calls(const char* first_program);

/// Call when the listener is readable. Shows the next call's files, by absolute paths, and then
/// lets it go on.
void pass_file_call(int listener,
                    const std::function<void(FileCall, const std::filesystem::path&)>& see);
/// Unseen, and with no allocation.
void pass_file_call(int listener);

}  // namespace truecost
