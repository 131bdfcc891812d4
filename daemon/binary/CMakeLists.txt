# LLVM's static parts: loading all of libLLVM would slow the daemon's start and each of its forks.
truecost_library(truecost_binary
  SOURCES binary_image.cpp source_lines.cpp
  PRIVATE fmt::fmt llvm_headers LLVMObject LLVMDebugInfoDWARF LLVMDemangle)

# Apart, so that only the daemon carries the tables of two instruction sets.
truecost_library(truecost_disassembly
  SOURCES disassembly.cpp hot_loop.cpp
  PUBLIC truecost_binary
  PRIVATE truecost_printable fmt::fmt llvm_headers LLVMX86Disassembler LLVMX86Desc
    LLVMAArch64Disassembler)
target_link_libraries(truecost_binary PUBLIC truecost_demangle)
