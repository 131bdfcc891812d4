#include "support/process/file_tracer.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/xattr.h>

namespace truecost {
namespace {

/// These mean something else to each process, or at each moment.
bool is_made_by_kernel(const std::string& path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/") ||
         (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

bool grants_rights(const std::filesystem::path& program) {
  struct stat status{};
  if (::stat(program.c_str(), &status) != 0) return false;
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != ::geteuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != ::getegid()) ||
         ::getxattr(program.c_str(), "security.capability", nullptr, 0) > 0;
}

}  // namespace

void FileTracer::see(FileCall call, const std::filesystem::path& file) {
  if (is_made_by_kernel(file)) return;
  if (call == FileCall::kExecute) lacked_rights_ |= grants_rights(file);
  if (call == FileCall::kRead || call == FileCall::kExecute) {
    // Most calls search for a header or library, or read one again.
    if (read_.contains(file) || !FileStatus::of(file).regular) return;
    read_.insert(file);
  }
  std::error_code error;
  const std::filesystem::path whole = file.has_filename() ? file : file.parent_path();
  const auto name = std::filesystem::canonical(whole.parent_path(), error) / whole.filename();
  if (error) return;
  note(call, name);
  if (call == FileCall::kReplace || !std::filesystem::is_symlink(name, error)) return;
  if (const auto target = std::filesystem::canonical(name, error); !error) note(call, target);
}

void FileTracer::note(FileCall call, const std::filesystem::path& file) {
  if (is_made_by_kernel(file)) return;
  Use& use = uses_[file];
  const FileStatus status = FileStatus::of(file);
  if (call == FileCall::kTouch && status.inode != 0) {
    use.touched = true;
    return;
  }
  const bool only_reads = call == FileCall::kRead || call == FileCall::kExecute;
  const bool updates = call == FileCall::kUpdate || call == FileCall::kUpdateOrCreate;
  if ((only_reads || updates) && status.regular && !use.when_read) use.when_read = status;
  if (only_reads) use.read_first |= !use.before_write;
  if (only_reads || use.before_write) return;

  const bool keeps_contents = status.regular && (updates || call == FileCall::kAmend);
  use.before_write =
      use.read_first || keeps_contents ? FileState::of(file) : FileState{.status = status};
  if (use.read_first || !keeps_contents) return;
  // A file that is mapped has no such events.
  use.read_first = call == FileCall::kUpdate;
  if (!accesses_) accesses_ = Descriptor(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  by_inotify_watch_.emplace(
      ::inotify_add_watch(accesses_.get(), file.c_str(), IN_ACCESS | IN_MODIFY | IN_ONESHOT), &use);
}

void FileTracer::take_first_accesses() {
  for (inotify_event event{}; ::read(accesses_.get(), &event, sizeof event) == sizeof event;) {
    if ((event.mask & (IN_ACCESS | IN_MODIFY)) == 0) continue;
    for (auto [entry, end] = by_inotify_watch_.equal_range(event.wd); entry != end; ++entry)
      entry->second->read_first = (event.mask & IN_ACCESS) != 0;
  }
}

std::optional<FileUses> FileTracer::finish() {
  if (uses_.empty()) return std::nullopt;
  take_first_accesses();
  FileUses all{.lacked_rights = lacked_rights_};
  for (const auto& [file, use] : uses_) {
    const FileStatus now = FileStatus::of(file);
    if (use.when_read && now.regular) all.read.insert(file);
    if (use.touched) all.touched.insert(file);
    if (!use.before_write) continue;
    const FileStatus& before = use.before_write->status;
    // A folder's dates follow the files in it.
    if (now.regular ? now == before : now.inode == before.inode) continue;
    all.written.insert(file);
    if (use.read_first && use.when_read &&
        !use.before_write->has_same_contents(FileState::of(file)))
      all.rewritten.insert(file);
  }
  for (const auto& [file, use] : uses_) {
    if (!use.when_read || use.before_write || use.touched) continue;
    // A new hard link or mode changes the status alone.
    const FileStatus now = FileStatus::of(file);
    if ((now.modified != use.when_read->modified || now.inode != use.when_read->inode) &&
        !all.wrote(file))
      all.changed_by_others.insert(file);
  }
  return all;
}

}  // namespace truecost
