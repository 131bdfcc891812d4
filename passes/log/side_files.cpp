#include "passes/log/side_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdio>
#include <fstream>

#include "models/plan/plugin_variables.h"
#include "passes/analysis/recursion.h"

namespace truecost::passes {

void write_marks(ModulePlan& plan, const std::string& folder) {
  if (folder.empty()) return;
  const auto set = [&](const Override& entry, const std::string& name, bool marked) {
    // A fingerprint comes from a file or a server, and must not name another folder.
    if (entry.fingerprint.empty() || !llvm::all_of(entry.fingerprint, llvm::isHexDigit)) return;
    const std::string file = folder + '/' + name;
    if (marked) {
      const std::ofstream created(file);
    } else {
      std::remove(file.c_str());
    }
  };
  for (const auto& [entry, stale] : plan.matcher().staleness())
    set(*entry, entry->fingerprint, stale);
  // An override is unsafe only if hazards let it act nowhere.
  std::map<const Override*, bool> unsafe;
  if (const Override* entry = plan.unsafe_file_override()) unsafe[entry] = true;
  for (const FunctionState& function : plan.functions()) {
    if (function.is_imported) continue;
    for (const Override* entry : function.refused) unsafe.try_emplace(entry, true);
    for (const Override* entry : function.applied) unsafe[entry] = false;
  }
  for (const auto& [entry, refused] : unsafe) {
    if (entry->layer == Layer::kModel) continue;
    set(*entry, unsafe_mark(entry->fingerprint, entry->knob->name, entry->site), refused);
  }
}

llvm::Error write_recursive_functions(Module& module, StringRef path) {
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    for (const Function* function : recursive_functions(module))
      file << function->getName() << '\n';
    return llvm::Error::success();
  });
}

llvm::Error write_ir(const Module& module, StringRef folder) {
  if (const std::error_code error = llvm::sys::fs::create_directories(folder)) {
    return llvm::createFileError(folder, error);
  }
  const std::string name = as_utf8(llvm::sys::path::filename(module.getSourceFileName()));
  return llvm::writeToOutput((folder + "/" + name + ".bc").str(), [&](llvm::raw_ostream& file) {
    llvm::WriteBitcodeToFile(module, file, /*ShouldPreserveUseListOrder=*/true);
    return llvm::Error::success();
  });
}

}  // namespace truecost::passes
