truecost_library(truecost_jobs
  SOURCES build_tree.cpp candidate_builds.cpp job_context.cpp job_queue.cpp job_runner.cpp
    kernel_workload.cpp offers.cpp parts.cpp profile.cpp runner.cpp sweep_job.cpp tune_job.cpp
    workbench.cpp
  PUBLIC truecost_build truecost_check truecost_search truecost_store
  PRIVATE truecost_kernels re2::re2 spdlog::spdlog)
