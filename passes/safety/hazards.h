// Why a knob may not be used in some place.
#pragma once

#include "models/plan/catalogue.h"

namespace truecost::passes {

/// -truecost-unguarded, with which tests show that they can fail.
bool is_unguarded();

struct Hazards {
  /// A floating-point result could change, in a way that the user's flags allow.
  bool inexact = false;
  /// Strict arithmetic, which a knob with `changes_strict_fp` would rearrange.
  bool strict = false;
  /// Something else was not shown to be safe, and no flag frees it.
  bool unproven = false;

  bool forbid(const Knob& knob, bool fp_as_flags_allow) const {
    if (is_unguarded()) return false;
    if (strict && knob.changes_strict_fp) return true;
    return !knob.keeps_operations && (unproven || (inexact && !fp_as_flags_allow));
  }
};

}  // namespace truecost::passes
