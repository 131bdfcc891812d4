// Keeps a compile as it is now, in a copy of the process, which can go on any number of times.
#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <string>

namespace truecost::passes {

/// Returns nothing in the process that calls it. For each request at the socket it returns again in
/// a new process, with the request's text. That one is killed if its connection is closed.
llvm::Expected<std::optional<std::string>> fork_server(const std::string& folder,
                                                       const char* socket);

/// Does the work in a copy of this process, and says whether it went well there.
bool succeeds_in_fork(llvm::function_ref<bool()> work);

}  // namespace truecost::passes
