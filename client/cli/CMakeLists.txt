truecost_library(truecost_cli_text
  SOURCES job_json.cpp job_options.cpp job_text.cpp model_text.cpp progress_display.cpp
    quantities.cpp table.cpp
  PUBLIC truecost_plan_messages truecost_printable
  PRIVATE nlohmann_json::nlohmann_json)

add_executable(truecost
  build_status.cpp caller.cpp daemon_client.cpp daemon_commands.cpp doctor.cpp knob_list.cpp
  main.cpp plan_commands.cpp report.cpp run_job.cpp)
target_link_libraries(truecost PRIVATE
  truecost_cli_text truecost_compiler_identity truecost_config truecost_connection truecost_measure
  truecost_ledger truecost_store_reader truecost_target llvm_headers LLVMDemangle
  CLI11::CLI11 nlohmann_json::nlohmann_json)
# Optimizing CLI11's templates takes longer than all the command lines that they will ever parse.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
