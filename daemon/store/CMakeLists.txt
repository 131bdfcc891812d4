truecost_library(truecost_secrets
  SOURCES assignments.cpp quoted_output.cpp secrets.cpp
  PUBLIC truecost_catalogue truecost_process
  PRIVATE truecost_printable re2::re2)
truecost_library(truecost_store_reader
  SOURCES projects_migration.cpp read_connection.cpp rows.cpp schema.cpp secrets_migration.cpp
    store_reader.cpp store_reader_plans.cpp store_reader_reports.cpp
  PUBLIC truecost_marshal truecost_project truecost_secrets SQLiteCpp ${SQLite3_LIBRARIES}
  PRIVATE truecost_printable re2::re2)

truecost_library(truecost_plan_stamps SOURCES plan_stamps.cpp PRIVATE fmt::fmt-header-only)
target_compile_definitions(truecost_plan_stamps PRIVATE XXH_INLINE_ALL)
truecost_library(truecost_store
  SOURCES served_plans.cpp store.cpp store_changes.cpp store_jobs.cpp store_models.cpp
  PUBLIC truecost_plan_stamps truecost_store_reader truecost_search
  PRIVATE truecost_support)
