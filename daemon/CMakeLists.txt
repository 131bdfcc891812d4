add_subdirectory(measure)
add_subdirectory(check)
add_subdirectory(store)
add_subdirectory(build)
add_subdirectory(config)
add_subdirectory(nodes)
add_subdirectory(jobs)

truecost_library(truecost_target
  SOURCES service/target.cpp PRIVATE truecost_locations llvm_headers LLVMTargetParser)

add_executable(truecostd
  main.cpp service/model_queries.cpp service/remote_service.cpp service/server.cpp
  service/service.cpp)
target_link_libraries(truecostd PRIVATE
  truecost_health truecost_jobs truecost_locations truecost_rpc truecost_server_config truecost_target
  absl::synchronization CLI11::CLI11 gRPC::grpc++_reflection spdlog::spdlog)
