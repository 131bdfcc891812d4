// Finds the loop of a function's machine code in which its time goes.
#pragma once

#include <map>

#include "daemon/binary/binary_image.h"

namespace truecost {

/// `samples` are by offset from the function's start. The listing has labels and no addresses, so
/// that two builds can be compared. It is the whole function where no loop has the time.
std::vector<std::string> hot_loop(const std::filesystem::path& image, const Symbol& function,
                                  const std::map<std::uint64_t, double>& samples);

}  // namespace truecost
