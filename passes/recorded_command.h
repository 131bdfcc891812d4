// Keeps the plugin's own options, and the folders that they name, out of the object.
#pragma once

namespace llvm {
class Module;
}

namespace truecost::passes {

/// From what -frecord-command-line and -grecord-command-line have put in the module.
void unrecord_our_options(llvm::Module& module);

}  // namespace truecost::passes
