// Recognizes a trial's code wherever the job's builds have put it, as an install step does: by the
// plugin's stamps or, since stripping can remove those, by its machine code.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

#include "daemon/binary/binary_image.h"

namespace truecost {

class TrialCode {
 public:
  void add_stamps(const std::set<std::string>& stamps);
  /// These two do nothing for one with no stamps.
  void add_image(const BinaryImage& image);
  void add_program(const std::filesystem::path& file);
  /// What the file holds is untuned or confirmed, though a trial may have had it too.
  void allow(const std::filesystem::path& file);

  /// Only in a program, library, object or archive. A log may well mention a stamp.
  [[nodiscard]] bool is_in(const std::filesystem::path& file) const;
  bool operator==(const TrialCode&) const = default;

 private:
  std::set<std::string> stamps_;
  std::set<std::uint64_t> code_hashes_;
};

}  // namespace truecost
