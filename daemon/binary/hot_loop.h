// Finds the loop of a function's disassembly in which its time goes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

/// `listing` is llvm-objdump's, without the bytes, and `samples` are by offset from its first
/// instruction. The result has labels and no addresses, so that two builds can be compared. It is
/// the whole function where no loop has the time.
std::vector<std::string> hot_loop(std::string_view listing,
                                  const std::map<std::uint64_t, double>& samples);

}  // namespace truecost
