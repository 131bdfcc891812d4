// Reads a linked program or shared library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace truecost {

struct Symbol {
  std::string name;
  /// For a local symbol, its source file's name without the folder, where the image says.
  std::string unit;
  std::uint64_t file_offset = 0;
  std::uint64_t size = 0;
  std::uint64_t address = 0;
};

class BinaryImage {
 public:
  /// Throws Error unless it is an ELF file. It keeps nothing of the file open.
  explicit BinaryImage(const std::filesystem::path& file);

  /// The function at an offset in the file, with its aliases; empty where there is none.
  [[nodiscard]] std::vector<const Symbol*> functions_at(std::uint64_t file_offset) const;
  /// Sorted by offset.
  [[nodiscard]] const std::vector<Symbol>& functions() const { return functions_; }
  /// It has no symbol table but the dynamic one.
  [[nodiscard]] bool stripped() const { return stripped_; }
  /// The strings in its .comment section.
  [[nodiscard]] const std::set<std::string>& comments() const { return comments_; }
  /// A hash of the machine code in its executable segments.
  [[nodiscard]] std::uint64_t code_hash() const { return code_hash_; }

 private:
  std::vector<Symbol> functions_;
  std::set<std::string> comments_;
  std::uint64_t code_hash_ = 0;
  bool stripped_ = false;
};

}  // namespace truecost
