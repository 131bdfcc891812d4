// A plan, read from the JSON mapping of plan.proto and checked against the catalogue.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/JSON.h>

#include <cstdint>
#include <string>
#include <vector>

#include "models/plan/catalogue.h"

namespace truecost::passes {

enum class Layer : std::uint8_t { kModel = 1, kFile, kFunction };

/// Describes a cost query, or selects some: an empty field matches all.
struct CostMatch {
  std::string transform;
  std::string op;
  std::string type;

  auto operator<=>(const CostMatch&) const = default;
};

struct Override {
  Layer layer = Layer::kFunction;
  std::string unit;
  std::string function;
  std::string fingerprint;
  std::string site;
  const Knob* knob = nullptr;
  CostMatch match;
  int value = 0;
  bool fp_as_flags_allow = false;
};

struct PlanFile {
  /// Where two apply, the earlier one wins.
  std::vector<Override> overrides;
  std::vector<std::string> watch;
};

/// The text itself will do for a path.
llvm::Expected<PlanFile> read_plan(llvm::StringRef path);
llvm::Expected<PlanFile> parse_plan(llvm::StringRef text);
std::string plan_text(llvm::ArrayRef<const Override*> overrides);

llvm::json::Object to_json(const Override& entry);

}  // namespace truecost::passes
