truecost_library(truecost_process PUBLIC truecost_support fmt::fmt Threads::Threads PRIVATE ${XXHASH_LIBRARY})
if(TRUECOST_SANITIZE)
  target_compile_definitions(truecost_process PRIVATE TRUECOST_SANITIZED)
endif()
