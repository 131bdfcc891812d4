add_executable(replay replay.cpp)
target_link_libraries(replay PRIVATE truecost_options absl::synchronization gRPC::grpc++)
set_target_properties(replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
