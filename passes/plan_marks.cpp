#include "passes/plan_marks.h"

#include <llvm/ADT/StringExtras.h>

#include <cstdio>
#include <fstream>

#include "models/plan/plugin_variables.h"

namespace truecost::passes {

void write_marks(const Unit& unit, const std::string& folder) {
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
  for (const auto& [entry, stale] : unit.staleness()) set(*entry, entry->fingerprint, stale);
  for (const auto& [entry, refused] : unit.refusals()) {
    set(*entry, unsafe_mark(entry->fingerprint, entry->knob->name, entry->site), refused);
  }
}

}  // namespace truecost::passes
