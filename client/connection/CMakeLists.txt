truecost_library(truecost_relay_files SOURCES relay_files.cpp PUBLIC truecost_support)
truecost_library(truecost_connection
  SOURCES daemon_connection.cpp daemon_process.cpp plan_client.cpp relay.cpp shared_connection.cpp
  PUBLIC truecost_relay_files truecost_rpc truecost_support
  PRIVATE fmt::fmt truecost_marshal truecost_plan_stamps truecost_printable)
truecost_library(truecost_daemon_client
  SOURCES daemon_client.cpp
  PUBLIC truecost_catalogue truecost_process truecost_relay_files truecost_support
  PRIVATE truecost_connection truecost_marshal)
