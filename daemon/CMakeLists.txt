add_subdirectory(measure)
add_subdirectory(check)
add_subdirectory(store)
add_subdirectory(build)
add_subdirectory(jobs)

add_executable(truecostd main.cpp service/model_queries.cpp service/server.cpp service/target.cpp)
target_link_libraries(truecostd PRIVATE
  truecost_jobs truecost_locations truecost_rpc CLI11::CLI11 spdlog::spdlog
  llvm_headers LLVMTargetParser)
