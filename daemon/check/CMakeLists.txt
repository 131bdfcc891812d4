truecost_library(truecost_check
  PUBLIC truecost_marshal truecost_printable truecost_process
  PRIVATE nlohmann_json::nlohmann_json re2::re2)
