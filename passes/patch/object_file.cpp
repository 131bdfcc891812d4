#include "passes/patch/object_file.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/LegacyPassManager.h>

#include "models/plan/stack_frames.h"

namespace truecost::passes {

bool write_object(Module& module, llvm::TargetMachine& machine, const std::string& path) {
  machine.Options.StackUsageOutput = path + std::string(kFramesSuffix);
  llvm::SmallString<0> object;
  {
    llvm::raw_svector_ostream stream(object);
    llvm::legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile))
      return false;
    passes.run(module);
  }
  return !llvm::errorToBool(llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    file << object;
    return llvm::Error::success();
  }));
}

}  // namespace truecost::passes
