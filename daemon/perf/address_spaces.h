// Follows the code that each process of a run has mapped, to turn a sampled address into a place in
// a file. Events must come in the order in which they happened.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "daemon/perf/meter.h"

namespace truecost {

struct CodeMapping {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  /// 0 for code in no file.
  std::uint64_t inode = 0;
};

class AddressSpaces {
 public:
  /// A new thread when the two are the same process.
  void fork(std::uint32_t parent, std::uint32_t child);
  void exec(std::uint32_t process);
  void exit_thread(std::uint32_t process);
  void map(std::uint32_t process, const CodeMapping& mapping, const std::string& path);
  void sample(std::uint32_t process, std::uint64_t address, std::uint32_t count = 1);

  [[nodiscard]] bool saw_thread() const { return saw_thread_; }
  [[nodiscard]] std::uint64_t total_samples() const { return total_samples_; }
  [[nodiscard]] std::vector<MappedFile> take_files();

 private:
  struct Region {
    CodeMapping mapping;
    /// Into files_; null for code in no file.
    MappedFile* file = nullptr;
  };
  struct Process {
    /// A later region hides an earlier one.
    std::vector<Region> regions;
    int threads = 1;
  };

  std::unordered_map<std::uint32_t, Process> processes_;
  std::map<std::pair<std::string, std::uint64_t>, MappedFile> files_;
  std::uint64_t total_samples_ = 0;
  bool saw_thread_ = false;
};

}  // namespace truecost
