// An open ELF file, for the readers of images. It brings in LLVM's headers.
#pragma once

#include <llvm/Object/ELFObjectFile.h>

#include <filesystem>
#include <optional>

#include "support/error.h"

namespace truecost {

class ElfFile {
 public:
  using Object = llvm::object::ELF64LEObjectFile;

  explicit ElfFile(const std::filesystem::path& file)
      : file_(file),
        // Read, not mapped: a build may rewrite the file while we hold it.
        bytes_(value(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(
            file.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false,
            /*IsVolatile=*/true)))) {
    if (!bytes_->getBuffer().starts_with("\177ELF\2\1")) {
      throw Error("{} is not a 64-bit little-endian ELF file", file.string());
    }
    object_ = std::make_unique<Object>(value(Object::create(*bytes_)));
    for (const auto& segment : value(object_->getELFFile().program_headers())) {
      if (segment.p_type == llvm::ELF::PT_LOAD && (segment.p_flags & llvm::ELF::PF_X) != 0) {
        code_.push_back({segment.p_vaddr, segment.p_offset, segment.p_filesz});
      }
    }
  }

  [[nodiscard]] const Object& object() const { return *object_; }

  /// Throws Error for a failed step.
  template <typename Value>
  [[nodiscard]] Value value(llvm::Expected<Value> result) const {
    if (!result) throw Error("cannot read {}: {}", file_.string(), toString(result.takeError()));
    return std::move(*result);
  }

  /// Both give nothing outside the executable segments.
  [[nodiscard]] std::optional<std::uint64_t> offset_of(std::uint64_t address) const {
    return translate(address, &Segment::address, &Segment::offset);
  }
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const {
    return translate(offset, &Segment::offset, &Segment::address);
  }

 private:
  struct Segment {
    std::uint64_t address, offset, size;
  };

  [[nodiscard]] std::optional<std::uint64_t> translate(std::uint64_t place,
                                                       std::uint64_t Segment::* from,
                                                       std::uint64_t Segment::* to) const {
    for (const Segment& segment : code_) {
      if (place - segment.*from < segment.size) return place - segment.*from + segment.*to;
    }
    return std::nullopt;
  }

  std::filesystem::path file_;
  std::unique_ptr<llvm::MemoryBuffer> bytes_;
  std::unique_ptr<Object> object_;
  std::vector<Segment> code_;
};

}  // namespace truecost
