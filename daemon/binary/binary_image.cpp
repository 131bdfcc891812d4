#include "daemon/binary/binary_image.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <tuple>

#include "daemon/binary/elf_file.h"
#include "models/plan/patch_protocol.h"

namespace truecost {
namespace {

namespace elf = llvm::ELF;

std::vector<Symbol> read_functions(const ElfFile& file, const ElfFile::Object::Elf_Shdr& table) {
  const auto& contents = file.object().getELFFile();
  const llvm::StringRef names = file.value(contents.getStringTableForSymtab(table));
  std::vector<Symbol> functions;
  std::string unit;
  for (const auto& symbol : file.value(contents.symbols(&table))) {
    const std::string name = file.value(symbol.getName(names)).str();
    // A file's symbol comes before its local ones.
    if (symbol.getType() == elf::STT_FILE) unit = std::filesystem::path(name).filename();
    if (symbol.getType() != elf::STT_FUNC || symbol.isUndefined() || symbol.st_size == 0) continue;
    const std::optional<std::uint64_t> offset = file.offset_of(symbol.st_value);
    if (!offset) continue;
    // The linker makes hidden symbols local too, but they belong to no one file.
    const bool local =
        symbol.getBinding() == elf::STB_LOCAL && symbol.getVisibility() == elf::STV_DEFAULT;
    std::string own_unit = local ? unit : "";
    if (name.find(kPromotionMark) != std::string::npos)
      own_unit = llvm::fromHex(llvm::StringRef(name).rsplit('.').second);
    // What ThinLTO adds to a local name changes with every plan.
    functions.push_back({name.substr(0, name.find(".llvm.")), std::move(own_unit), *offset,
                         symbol.st_size, symbol.st_value});
  }
  std::ranges::sort(functions, {}, [](const Symbol& function) {
    return std::tie(function.file_offset, function.name);
  });
  return functions;
}

}  // namespace

BinaryImage::BinaryImage(const std::filesystem::path& file) {
  const ElfFile image(file);
  const auto& contents = image.object().getELFFile();
  const ElfFile::Object::Elf_Shdr* table = nullptr;
  // By section, since a segment can also hold the build id, which debug information changes.
  std::string code_hashes;
  for (const auto& section : image.value(contents.sections())) {
    if (section.sh_type == elf::SHT_SYMTAB || (section.sh_type == elf::SHT_DYNSYM && !table)) {
      table = &section;
    }
    if (section.sh_type != elf::SHT_PROGBITS) continue;
    const auto bytes = image.value(contents.getSectionContents(section));
    if ((section.sh_flags & elf::SHF_EXECINSTR) != 0) {
      code_hashes += llvm::utohexstr(llvm::xxh3_64bits(bytes));
    } else if (image.value(contents.getSectionName(section)) == ".comment") {
      for (const llvm::StringRef comment : llvm::split(llvm::toStringRef(bytes), '\0')) {
        if (!comment.empty()) comments_.insert(comment.str());
      }
    }
  }
  code_hash_ = llvm::xxh3_64bits(code_hashes.empty() ? image.object().getData() : code_hashes);
  stripped_ = table == nullptr || table->sh_type != elf::SHT_SYMTAB;
  if (table != nullptr) functions_ = read_functions(image, *table);
}

std::vector<const Symbol*> BinaryImage::functions_at(std::uint64_t file_offset) const {
  const auto after = std::ranges::upper_bound(functions_, file_offset, {}, &Symbol::file_offset);
  if (after == functions_.begin()) return {};
  const std::uint64_t start = std::prev(after)->file_offset;
  std::vector<const Symbol*> found;
  for (auto alias = std::ranges::lower_bound(functions_, start, {}, &Symbol::file_offset);
       alias != after; ++alias) {
    if (file_offset - start < alias->size) found.push_back(&*alias);
  }
  return found;
}

}  // namespace truecost
