find_library(XXHASH_LIBRARY xxhash REQUIRED)

truecost_library(truecost_measure
  SOURCES address_spaces.cpp counters.cpp cpus.cpp file_calls.cpp file_state.cpp file_tracer.cpp
    file_uses.cpp held_command.cpp isolation.cpp keeper.cpp meter.cpp output_pipe.cpp process.cpp
    recorder.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ${XXHASH_LIBRARY})

# LLVM's static parts: loading all of libLLVM would slow the daemon's start and each of its forks.
truecost_library(truecost_images
  SOURCES binary_image.cpp hot_loop.cpp source_lines.cpp
  PRIVATE fmt::fmt re2::re2 llvm_headers LLVMObject LLVMDebugInfoDWARF LLVMDemangle)

if(TRUECOST_SANITIZE)
  target_compile_definitions(truecost_measure PRIVATE TRUECOST_SANITIZED)
endif()
