#include "daemon/binary/source_lines.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include "daemon/binary/elf_file.h"

namespace truecost {

struct SourceLines::State {
  ElfFile file;
  // Damaged debug information only means fewer lines.
  std::unique_ptr<llvm::DWARFContext> dwarf =
      llvm::DWARFContext::create(file.object(), llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                 nullptr, "", llvm::consumeError, llvm::consumeError);
};

SourceLines::SourceLines(const std::filesystem::path& image) : state_(new State{ElfFile(image)}) {}
SourceLines::~SourceLines() = default;
SourceLines::SourceLines(SourceLines&&) noexcept = default;

std::vector<SourceLine> SourceLines::at(std::uint64_t file_offset) const {
  const std::optional<std::uint64_t> address = state_->file.address_of(file_offset);
  if (!address) return {};
  const llvm::DIInliningInfo frames = state_->dwarf->getInliningInfoForAddress(
      {*address}, {llvm::DILineInfoSpecifier::FileLineInfoKind::BaseNameOnly});
  std::vector<SourceLine> lines;
  for (std::uint32_t depth = 0; depth < frames.getNumberOfFrames(); ++depth) {
    const llvm::DILineInfo& frame = frames.getFrame(depth);
    // LLVM leaves an absolute name whole, even when it is asked for the base name.
    if (frame.FileName != llvm::DILineInfo::BadString)
      lines.push_back({std::filesystem::path(frame.FileName).filename(), frame.Line});
  }
  return lines;
}

std::vector<std::uint64_t> SourceLines::changes_in(std::uint64_t file_offset,
                                                   std::uint64_t size) const {
  const std::optional<std::uint64_t> start = state_->file.address_of(file_offset);
  if (!start) return {};
  std::vector<std::uint64_t> offsets;
  for (const auto& [address, line] : state_->dwarf->getLineInfoForAddressRange(
           {*start}, size, {llvm::DILineInfoSpecifier::FileLineInfoKind::BaseNameOnly})) {
    if (address >= *start) offsets.push_back(address - *start + file_offset);
  }
  return offsets;
}

}  // namespace truecost
