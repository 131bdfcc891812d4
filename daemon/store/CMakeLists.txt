truecost_library(truecost_plan_messages
  SOURCES plan_messages.cpp PUBLIC truecost_messages truecost_catalogue)
truecost_library(truecost_message_json
  SOURCES message_json.cpp PUBLIC truecost_messages truecost_catalogue)
truecost_library(truecost_store_reader
  SOURCES schema.cpp store_reader.cpp store_reader_plans.cpp store_reader_reports.cpp
  PUBLIC truecost_plan_messages truecost_message_json SQLiteCpp SQLite::SQLite3
  PRIVATE truecost_locations)
truecost_library(truecost_plan_stamps SOURCES plan_stamps.cpp PRIVATE fmt::fmt-header-only)
target_compile_definitions(truecost_plan_stamps PRIVATE XXH_INLINE_ALL)
truecost_library(truecost_store
  SOURCES served_plans.cpp store.cpp store_changes.cpp store_jobs.cpp store_models.cpp
  PUBLIC truecost_plan_stamps truecost_store_reader truecost_search)
