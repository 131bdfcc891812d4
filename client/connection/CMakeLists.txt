truecost_library(truecost_connection
  SOURCES daemon_connection.cpp daemon_process.cpp plan_client.cpp shared_connection.cpp
  PUBLIC truecost_rpc truecost_support
  PRIVATE fmt::fmt truecost_printable)
truecost_library(truecost_daemon_client
  SOURCES daemon_client.cpp
  PUBLIC truecost_catalogue truecost_process truecost_support
  PRIVATE truecost_connection truecost_marshal)
