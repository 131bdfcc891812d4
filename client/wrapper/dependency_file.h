// Makes a build tool compile a file again when its plan changes.
#pragma once

#include <filesystem>
#include <vector>

namespace truecost::wrapper {

/// Adds the files to the first rule, which is the only one that CMake reads. Each also gets an
/// empty rule, so that Make goes on when one is gone. Returns false, and changes nothing, where
/// there is no such rule, or Make could not spell a path.
bool add_dependencies(const std::filesystem::path& dependency_file,
                      const std::vector<std::filesystem::path>& files);

}  // namespace truecost::wrapper
