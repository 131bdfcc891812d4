// The places in a function that counts speak of; see models/plan/counts.h.
#pragma once

#include <vector>

#include "passes/analysis/identity.h"

namespace truecost::passes {

enum class SiteKind : std::uint8_t { kBranch, kSelect, kCallee, kSize };

struct CountedSite {
  Instruction* instruction = nullptr;
  SiteKind kind = SiteKind::kBranch;
};

/// By their numbers. A direct call is none, so milestones leave the numbers alone.
std::vector<CountedSite> sites_of(Function& function);

/// It is small, has no site and is only called directly, so its callers' counts tell its own.
bool is_trivial(Function& function);

/// Of the function's source, and of its sites as they are now.
std::string counts_fingerprint(Hash source, Function& function);
/// Whether the sites are still those that the fingerprint was made of. An empty one fits any.
bool has_sites_of(StringRef fingerprint, Function& function);

}  // namespace truecost::passes
