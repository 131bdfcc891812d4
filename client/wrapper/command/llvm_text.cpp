#include "client/wrapper/command/llvm_text.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>

#include <filesystem>

namespace truecost::wrapper {

std::optional<std::vector<std::string>> expand_response_files(
    const std::vector<std::string>& arguments) {
  llvm::SmallVector<const char*> words;
  for (const std::string& argument : arguments) {
    std::error_code missing;
    if (argument.starts_with('@') && std::filesystem::is_other(argument.substr(1), missing)) {
      return std::nullopt;
    }
    words.push_back(argument.c_str());
  }
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::errorToBool(context.expandResponseFiles(words))) return std::nullopt;
  return std::vector<std::string>(words.begin(), words.end());
}

std::string to_valid_utf8(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

}  // namespace truecost::wrapper
