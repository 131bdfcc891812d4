// The programs that `truecost sweep` measures when the user names none.
#pragma once

#include <span>
#include <string_view>

namespace truecost {

/// A program is named TRANSFORM.SUBJECT.{c,cpp,f90}, and gives its flags in a "Flags:" comment.
/// The other files are included by the programs, and belong in the same folder.
struct KernelFile {
  std::string_view name;
  std::string_view text;
};

std::span<const KernelFile> kernel_files();

}  // namespace truecost
