truecost_library(truecost_context
  PUBLIC truecost_build truecost_check truecost_nodes truecost_store re2::re2 spdlog::spdlog)
