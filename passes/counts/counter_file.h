// The code with which a counting build keeps its counters in a file.
//
// LLVM's own run-time library would have to be added to the user's link, and writes nothing if a
// process is killed. A shared mapping also adds up the counts of all threads and processes.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

class CounterFile {
 public:
  /// Has the module map the file as it is loaded. With `atomic`, threads lose no counts.
  CounterFile(Module& module, const std::string& path, std::uint64_t bytes, bool atomic);

  // Each adds code before `place`. Counters and tables are named by their index among the words.
  void add(Instruction& place, std::uint64_t counter, Value* step);
  void record_size(Instruction& place, std::uint64_t table, Value* size);
  void record_callee(Instruction& place, std::uint64_t table, Value* address);

  /// Lets record_callee tell the function, whose address is another in each process.
  static void tag(Function& function);

 private:
  void map(Module& module, const std::string& path, std::uint64_t bytes);
  Value* word(std::uint64_t index);
  void add_to(Value* counter, Value* step);
  void record(std::uint64_t table, Value* value);

  llvm::IRBuilder<> code_;
  llvm::GlobalVariable* words_;
  bool atomic_;
};

}  // namespace truecost::passes
