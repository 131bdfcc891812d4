#include "daemon/perf/address_spaces.h"

#include <algorithm>

namespace truecost {

void AddressSpaces::fork(std::uint32_t parent, std::uint32_t child) {
  if (parent == child) {
    ++processes_[parent].threads;
    saw_thread_ = true;
  } else {
    processes_[child] = {.regions = processes_[parent].regions};
  }
}

void AddressSpaces::exec(std::uint32_t process) { processes_[process] = {}; }

void AddressSpaces::exit_thread(std::uint32_t process) {
  if (--processes_[process].threads == 0) processes_.erase(process);
}

void AddressSpaces::map(std::uint32_t process, const CodeMapping& mapping,
                        const std::string& path) {
  MappedFile* file = nullptr;
  if (mapping.inode != 0) {
    file = &files_[{path, mapping.inode}];
    file->path = path;
    file->inode = mapping.inode;
  }
  std::vector<Region>& regions = processes_[process].regions;
  std::erase_if(regions, [&](const Region& old) {
    return old.mapping.address >= mapping.address &&
           old.mapping.address + old.mapping.size <= mapping.address + mapping.size;
  });
  regions.push_back({mapping, file});
}

void AddressSpaces::sample(std::uint32_t process, std::uint64_t address, std::uint32_t count) {
  total_samples_ += count;
  const std::vector<Region>& regions = processes_[process].regions;
  const auto found = std::find_if(regions.rbegin(), regions.rend(), [&](const Region& region) {
    return address - region.mapping.address < region.mapping.size;
  });
  if (found == regions.rend() || found->file == nullptr) return;
  found->file->samples[address - found->mapping.address + found->mapping.file_offset] += count;
}

std::vector<MappedFile> AddressSpaces::take_files() {
  std::vector<MappedFile> files;
  files.reserve(files_.size());
  for (auto& [identity, file] : files_) files.push_back(std::move(file));
  processes_.clear();
  files_.clear();
  return files;
}

}  // namespace truecost
