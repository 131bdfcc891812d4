# The wrapper starts once for every compile, and each shared library delays that. So what it links
# takes fmt and xxHash as headers, which lets it take the C++ library as an archive.
truecost_library(truecost_support
  SOURCES cpus.cpp file_lock.cpp files.cpp locations.cpp private_home.cpp side_by_side.cpp spawn.cpp target.cpp
  PRIVATE fmt::fmt-header-only llvm_headers LLVMSupport LLVMTargetParser)
target_compile_definitions(truecost_support
  PUBLIC TRUECOST_VERSION="${PROJECT_VERSION}" TRUECOST_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
    TRUECOST_OLDEST_LLVM=${TRUECOST_OLDEST_LLVM} TRUECOST_NEWEST_LLVM=${TRUECOST_NEWEST_LLVM}
  PRIVATE TRUECOST_LLVM_TOOLS="${TRUECOST_LLVM_TOOLS}" XXH_INLINE_ALL)
set_source_files_properties(side_by_side.cpp target.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

truecost_library(truecost_demangle SOURCES demangle.cpp PRIVATE llvm_headers LLVMDemangle LLVMSupport)
truecost_library(truecost_printable SOURCES printable.cpp PRIVATE fmt::fmt re2::re2)
truecost_library(truecost_toml
  SOURCES toml_limits.cpp toml_text.cpp PUBLIC tomlplusplus::tomlplusplus fmt::fmt-header-only)
add_subdirectory(process)
target_sources(truecost_process PRIVATE perf_events.cpp)
truecost_library(truecost_project
  SOURCES project.cpp stale_files.cpp PUBLIC truecost_support PRIVATE truecost_printable truecost_process truecost_toml re2::re2)
