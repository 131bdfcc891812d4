add_executable(replay replay.cpp)
target_link_libraries(replay PRIVATE truecost_options absl::synchronization gRPC::grpc++)
set_target_properties(replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(foresight foresight.cpp)
target_link_libraries(foresight PRIVATE truecost_calibration truecost_support)
set_target_properties(foresight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
