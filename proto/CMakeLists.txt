set(generated ${PROJECT_BINARY_DIR}/generated)
set(protos plan compile_log model job evidence checkpoint node service)
list(TRANSFORM protos PREPEND truecost/v1/)
list(TRANSFORM protos APPEND .proto OUTPUT_VARIABLE proto_files)
list(TRANSFORM protos PREPEND ${generated}/ OUTPUT_VARIABLE stems)
list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE message_sources)
list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE message_headers)
set(service ${generated}/truecost/v1/service.grpc.pb)

file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${message_sources} ${message_headers} ${service}.cc ${service}.h
  COMMAND protobuf::protoc --cpp_out=${generated} ${proto_files}
  COMMAND protobuf::protoc --grpc_out=${generated}
    --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> truecost/v1/service.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${proto_files})

add_library(truecost_messages STATIC ${message_sources})
# Each file has static tables of the same names.
set_source_files_properties(${message_sources} ${service}.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(truecost_messages SYSTEM PUBLIC ${generated})
target_link_libraries(truecost_messages PUBLIC protobuf::libprotobuf)

add_library(truecost_rpc STATIC ${service}.cc)
target_link_libraries(truecost_rpc PUBLIC truecost_messages gRPC::grpc++)

add_subdirectory(marshal)

# gRPC answers health checks itself, but reflection can only describe what is linked in.
add_custom_command(OUTPUT ${generated}/grpc/health/v1/health.pb.cc
  COMMAND protobuf::protoc --cpp_out=${generated} grpc/health/v1/health.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_library(truecost_health OBJECT ${generated}/grpc/health/v1/health.pb.cc)
set_target_properties(truecost_health PROPERTIES UNITY_BUILD OFF)
target_include_directories(truecost_health SYSTEM PRIVATE ${generated})
target_link_libraries(truecost_health PRIVATE protobuf::libprotobuf)
