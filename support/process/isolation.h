// Lets several builds of one program run at once. Each sees its own programs at the usual paths,
// and can neither write a file nor open a socket, so that none can disturb another.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace truecost {

class Isolation {
 public:
  /// For each path, the file that is to appear there.
  using StandIns = std::map<std::filesystem::path, std::filesystem::path>;

  explicit Isolation(StandIns stand_ins);

  [[nodiscard]] const StandIns& stand_ins() const { return stand_ins_; }

  /// Isolates the calling process, which must have one thread, and all that it starts. It does not
  /// allocate, so it may follow a fork. False, with errno set, where the system does not allow it.
  [[nodiscard]] bool enter() const;

 private:
  StandIns stand_ins_;
  std::string user_map_;
  std::string group_map_;
};

}  // namespace truecost
