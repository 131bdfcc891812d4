add_subdirectory(perf)
add_subdirectory(binary)
add_subdirectory(check)
add_subdirectory(store)
add_subdirectory(service)
# One program, since each takes seconds to compile and link.
truecost_unit_test(jobs_test
  SOURCES build/compile_exchange_test.cpp build/frames_test.cpp jobs/job_queue_test.cpp
    nodes/slurm_node_test.cpp trial/census_test.cpp tune/served_revision_test.cpp
  LIBRARIES truecost_jobs)
