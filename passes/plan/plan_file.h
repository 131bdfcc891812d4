// A plan, read from the JSON mapping of plan.proto and checked against the catalogue.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>
#include <vector>

#include "models/plan/plan.h"
#include "passes/compat/llvm_names.h"

namespace truecost::passes {

struct PlanFile {
  /// Where two apply, the earlier one wins.
  std::vector<Override> overrides;
  std::vector<std::string> watch;
};

/// The text itself will do for a path.
llvm::Expected<PlanFile> read_plan(StringRef path);
llvm::Expected<PlanFile> parse_plan(StringRef text);
std::string plan_text(ArrayRef<const Override*> overrides);

llvm::json::Object to_json(const OverrideKey& key, int value = 0);
/// Symbols and file names are bytes, and JSON is UTF-8.
inline std::string as_utf8(StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

}  // namespace truecost::passes
