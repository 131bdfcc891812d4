#include "passes/log/side_files.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "passes/analysis/recursion.h"

namespace truecost::passes {

llvm::Error write_recursive_functions(Module& module, StringRef path) {
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    for (const Function* function : recursive_functions(module))
      file << function->getName() << '\n';
    return llvm::Error::success();
  });
}

llvm::Error write_bitcode(const Module& module, StringRef path) {
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    llvm::WriteBitcodeToFile(module, file, /*ShouldPreserveUseListOrder=*/true);
    return llvm::Error::success();
  });
}

llvm::Error write_ir(const Module& module, StringRef folder) {
  if (const std::error_code error = llvm::sys::fs::create_directories(folder)) {
    return llvm::createFileError(folder, error);
  }
  const std::string name = as_utf8(llvm::sys::path::filename(module.getSourceFileName()));
  return write_bitcode(module, (folder + "/" + name + ".bc").str());
}

}  // namespace truecost::passes
