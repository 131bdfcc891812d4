truecost_library(truecost_build
  SOURCES ahead_compiler.cpp builder.cpp compile_exchange.cpp frames.cpp link_logs.cpp snapshot.cpp
    stale_files.cpp tree_guard.cpp trial_code.cpp unit.cpp watched_files.cpp
  PUBLIC truecost_images truecost_measure truecost_plan_messages
  PRIVATE truecost_locations truecost_message_json Boost::headers re2::re2)
