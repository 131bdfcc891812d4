truecost_library(truecost_marshal
  PUBLIC truecost_catalogue truecost_messages nlohmann_json::nlohmann_json
  PRIVATE truecost_process Boost::headers)
