truecost_library(truecost_jobs
  SOURCES build_tree.cpp candidate_builds.cpp contest.cpp job_context.cpp job_queue.cpp
    job_runner.cpp kernel_workload.cpp offers.cpp parts.cpp profile.cpp runner.cpp sweep_job.cpp
    decision_pairs.cpp explanation.cpp tune_job.cpp workbench.cpp
    calibration_job.cpp kernel_rig.cpp model_message.cpp workshop.cpp
    job_spec.cpp sweep_samples.cpp tune_checkpoints.cpp
  PUBLIC truecost_build truecost_check truecost_nodes truecost_search truecost_store
  PRIVATE truecost_calibration truecost_kernels truecost_locations truecost_target re2::re2
    spdlog::spdlog ${XXHASH_LIBRARY})
target_compile_definitions(truecost_jobs PRIVATE TRUECOST_LLVM_MAJOR="${LLVM_VERSION_MAJOR}")
