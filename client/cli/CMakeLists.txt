add_subdirectory(report)
add_subdirectory(arguments)

truecost_library(truecost_commands
  SOURCES build_status.cpp caller.cpp check_command.cpp committed_plan.cpp compare.cpp
    daemon_commands.cpp doctor.cpp explain.cpp exported_plans.cpp plan_faults.cpp
    folder_project.cpp function_names.cpp job_options.cpp knob_list.cpp plan_commands.cpp
    progress_display.cpp report_command.cpp reproduce.cpp reproducer.cpp run_job.cpp
  PUBLIC truecost_config truecost_process truecost_support truecost_report
  PRIVATE truecost_daemon_client truecost_demangle truecost_invocation truecost_ledger
    truecost_marshal truecost_plan_stamps truecost_project_config)
