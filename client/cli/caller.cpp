#include "client/cli/caller.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/cpus.h"

namespace truecost {

Surroundings own_surroundings() {
  Surroundings own{.directory = std::filesystem::current_path(), .cpus = allowed_cpus()};
  for (char** entry = environ; *entry != nullptr; ++entry) own.environment.emplace_back(*entry);
  own.umask = ::umask(0);
  ::umask(own.umask);
  rlimit stack{};
  ::getrlimit(RLIMIT_STACK, &stack);
  own.stack_limit = stack.rlim_cur;
  return own;
}

}  // namespace truecost
