truecost_library(truecost_marshal
  PUBLIC truecost_catalogue truecost_messages nlohmann_json::nlohmann_json
  PRIVATE truecost_process Boost::headers)
if(TARGET absl::log_globals)
  target_link_libraries(truecost_marshal PRIVATE absl::log_globals)
endif()
