truecost_library(truecost_connection
  SOURCES daemon_connection.cpp daemon_process.cpp shared_connection.cpp
  PUBLIC truecost_rpc truecost_support
  PRIVATE fmt::fmt truecost_printable)
