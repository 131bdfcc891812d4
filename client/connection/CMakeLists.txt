truecost_library(truecost_connection
  SOURCES daemon_connection.cpp daemon_process.cpp
  PUBLIC truecost_rpc truecost_locations
  PRIVATE fmt::fmt)
