// Text handled by LLVM's own code, so that the wrapper reads it as the compiler and plugin do.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace truecost::wrapper {

/// Replaces each @file by its words. Nothing when that fails, or would drain a pipe.
std::optional<std::vector<std::string>> expand_response_files(
    const std::vector<std::string>& arguments);

/// Protobuf's strings must be UTF-8, and file names need not be.
std::string to_valid_utf8(const std::string& text);

}  // namespace truecost::wrapper
