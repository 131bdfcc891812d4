#pragma once

#include "daemon/context/job_context.h"
#include "daemon/tune/served_revision.h"

namespace truecost {

/// Finds the project of each hot unit, or makes one, and gives what that project is served. Most
/// jobs have one; a library that the build makes in a repository of its own is another.
std::map<const CompileUnit*, ServedProject> enrol_projects(JobContext& job,
                                                           const ServedRevision::Units& units);

}  // namespace truecost
