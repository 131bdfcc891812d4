// Gets a job its nodes from Slurm.
#pragma once

#include <functional>
#include <string>

#include "daemon/nodes/node.h"
#include "models/records/job_spec.h"

namespace truecost {

struct Allocation {
  SlurmSpec spec;
  /// The caller's, in which Slurm's commands run.
  Surroundings surroundings;
  Seconds budget{};
  /// The nodes must see these folders as we do.
  Node::Files shared_folders;
  /// Empty: that of the first node.
  std::string target;
  std::function<void(const std::string&)> note;
};

/// Waits for the first node for as long as it takes, and then briefly for the others. Throws Error
/// when Slurm gives none that will do, and NodeLost when it is stopped.
Nodes allocate_nodes(const Allocation& wanted, const std::stop_token& stop);

}  // namespace truecost
