// Keeps a compile as it is now, in a copy of the process, which can go on any number of times.
#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <string>

namespace truecost::passes {

/// Returns nothing in the process that calls it. For each request at the socket it returns again in
/// a new process, with the request's text. That one is killed if its connection is closed.
/// `prepare` runs once in the copy, before any request.
llvm::Expected<std::optional<std::string>> fork_server(const std::string& folder,
                                                       const char* socket,
                                                       llvm::function_ref<void()> prepare);

/// Does the work in a copy of this process. This one goes on, and waits for it before it exits.
void work_beside(llvm::function_ref<void()> work);

}  // namespace truecost::passes
