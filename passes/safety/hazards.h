// Why a knob may not be used in some place.
#pragma once

#include "models/plan/catalogue.h"
#include "passes/plugin_options.h"

namespace truecost::passes {

struct Hazards {
  /// A floating-point result could change, in a way that the user's flags allow.
  bool inexact = false;
  /// Strict arithmetic, which a knob with `changes_strict_fp` would rearrange.
  bool strict = false;
  /// Something else was not shown to be safe, and no flag frees it.
  bool unproven = false;

  bool forbid(const Knob& knob, bool fp_as_flags_allow = false) const {
    if (option::unguarded) return false;
    if (strict && knob.changes_strict_fp) return true;
    return !knob.keeps_operations && (unproven || (inexact && !fp_as_flags_allow));
  }
  bool need_consent(const Knob& knob) const { return forbid(knob) && !forbid(knob, true); }
};

}  // namespace truecost::passes
