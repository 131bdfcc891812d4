// Small loops in LLVM's IR that each repeat one operation, so that its throughput can be timed.
#pragma once

#include <string>
#include <vector>

#include "models/records/compile_log.h"

namespace truecost {

struct VectorUnit {
  int register_bits = 128;
  /// The inline assembly constraint for a vector or floating-point register.
  char constraint = 'x';
};

struct Probe {
  std::string name;
  Operation operation;
  /// What tells it from other probes of the operation, such as "by a constant".
  std::string form;
  /// Which of the arrays of models/corpus/probes.c it reads.
  std::string input;
  /// A function with the parameters that it gets there.
  std::string source;
};

/// How often one iteration of a probe repeats its operation.
inline constexpr int kProbeRepeats = 8;
/// The dependent additions in one iteration of the chain.
inline constexpr int kChainLength = 32;
inline constexpr const char* kChainName = "chain";

/// With `widest_only`, it leaves out the vectors that are narrower than a register.
std::vector<Probe> generate_probes(const VectorUnit& unit, bool widest_only);
/// A loop whose time is known: an addition of two registers takes one cycle.
std::string chain_source();

}  // namespace truecost
