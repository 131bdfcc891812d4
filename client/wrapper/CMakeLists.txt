truecost_library(truecost_invocation
  SOURCES command/code_text.cpp command/compile.cpp command/compiler_identity.cpp command/compiler_process.cpp
    command/invocation.cpp command/llvm_text.cpp command/option_table.cpp command/pass_through.cpp
    rust/rustc_invocation.cpp rust/whole_program.cpp
  PUBLIC truecost_flags truecost_support
  PRIVATE fmt::fmt-header-only llvm_headers LLVMSupport)

truecost_library(truecost_served_build
  SOURCES main.cpp job/link_record.cpp served/flag_cache.cpp served/outage.cpp
    served/plan_dependencies.cpp served/plan_origin.cpp served/served_build.cpp
  PUBLIC truecost_invocation
  PRIVATE fmt::fmt-header-only truecost_ledger truecost_plan_stamps truecost_project_config
    truecost_relay_files)

add_executable(truecost-cc hand_over.cpp)
target_link_libraries(truecost-cc PRIVATE truecost_served_build fmt::fmt-header-only)
target_link_options(truecost-cc PRIVATE
  -no-pie -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)

add_executable(truecost-cc-full
  job/job_build.cpp job/object_cache.cpp plan/compile_key.cpp
  plan/plan_flags.cpp served/pinned_plan.cpp served/plan_source.cpp)
target_link_libraries(truecost-cc-full PRIVATE
  truecost_served_build truecost_config truecost_connection truecost_ledger truecost_marshal
  truecost_support truecost_marshal truecost_rpc truecost_messages)
set_target_properties(truecost-cc-full PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(truecost-cc truecost-cc-full)
target_link_options(truecost-cc-full PRIVATE -no-pie LINKER:--as-needed,--gc-sections)

# Loading gRPC's shared libraries takes 16 ms. The archives come after our own libraries and before
# the shared ones, which are then not needed.
find_library(GRPC_ARCHIVE libgrpc++.a)
# Which archives gRPC needs beyond those that pkg-config names is known for this version.
if(NOT GRPC_ARCHIVE OR NOT gRPC_VERSION MATCHES "^1\\.51\\.")
  return()
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(WRAPPER_RPC REQUIRED grpc++ protobuf)
set(archives ${WRAPPER_RPC_STATIC_LIBRARIES} address_sorting upb re2 cares)
# OpenSSL stays shared, so that it gets the system's security updates.
list(REMOVE_ITEM archives atomic dl m pthread rt ssl crypto)
list(REMOVE_DUPLICATES archives)
list(TRANSFORM archives REPLACE "(.+)" "-l:lib\\1.a")
list(JOIN archives " " archives)
target_link_libraries(truecost-cc-full PRIVATE "-Wl,--start-group ${archives} -Wl,--end-group" ssl crypto)
