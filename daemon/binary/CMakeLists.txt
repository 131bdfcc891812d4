# LLVM's static parts: loading all of libLLVM would slow the daemon's start and each of its forks.
truecost_library(truecost_binary
  PRIVATE fmt::fmt re2::re2 llvm_headers LLVMObject LLVMDebugInfoDWARF LLVMDemangle)
