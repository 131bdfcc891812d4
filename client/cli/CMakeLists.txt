truecost_library(truecost_commands
  SOURCES build_status.cpp caller.cpp compare.cpp daemon_client.cpp daemon_commands.cpp doctor.cpp
    explain.cpp function_names.cpp job_options.cpp knob_list.cpp plan_commands.cpp
    progress_display.cpp report.cpp reproduce.cpp reproducer.cpp run_job.cpp
  PUBLIC truecost_config truecost_locations truecost_report
  PRIVATE truecost_compiler_identity truecost_connection truecost_ledger truecost_nodes
    truecost_target llvm_headers LLVMDemangle)
