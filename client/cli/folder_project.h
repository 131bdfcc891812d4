// Which projects a command means by the folder that it runs in.
#pragma once

#include <set>

#include "daemon/store/store_reader.h"
#include "models/records/compile.h"

namespace truecost {

/// The one that this folder is a checkout of, and those that were tuned in or under it.
std::set<std::string> projects_in_folder(const StoreReader& store);

/// The project that plans become part of when they are imported here.
Project project_for_import(const PlanSet& plans);

}  // namespace truecost
