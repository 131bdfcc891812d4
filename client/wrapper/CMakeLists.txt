truecost_library(truecost_compiler_identity
  SOURCES compiler_identity.cpp compiler_process.cpp files.cpp
  PRIVATE fmt::fmt)
target_compile_definitions(truecost_compiler_identity
  PUBLIC TRUECOST_LLVM_MAJOR="${LLVM_VERSION_MAJOR}" PRIVATE XXH_INLINE_ALL)

truecost_library(truecost_invocation
  SOURCES compile.cpp invocation.cpp llvm_text.cpp option_table.cpp pass_through.cpp
  PUBLIC truecost_compiler_identity
  PRIVATE llvm_headers LLVMSupport)

add_executable(truecost-cc
  answer_cache.cpp dependency_file.cpp job_build.cpp main.cpp model_choice.cpp object_cache.cpp
  outage.cpp pinned_plan.cpp plan_client.cpp plan_flags.cpp plan_source.cpp served_build.cpp)
target_link_libraries(truecost-cc PRIVATE
  truecost_config truecost_invocation truecost_connection truecost_ledger truecost_plan_messages
  truecost_plan_stamps truecost_target truecost_message_json truecost_rpc truecost_messages)

# The wrapper starts once for every compile, and loading gRPC's shared libraries takes 16 ms. The
# archives come after our own libraries and before the shared ones, which are then not needed.
find_package(PkgConfig REQUIRED)
pkg_check_modules(WRAPPER_RPC REQUIRED grpc++_unsecure protobuf)
set(archives ${WRAPPER_RPC_STATIC_LIBRARIES} address_sorting upb re2 cares)
list(REMOVE_ITEM archives atomic dl m pthread rt)
list(REMOVE_DUPLICATES archives)
list(TRANSFORM archives REPLACE "(.+)" "-l:lib\\1.a")
list(JOIN archives " " archives)
target_link_libraries(truecost-cc PRIVATE "-Wl,--start-group ${archives} -Wl,--end-group")
target_link_options(truecost-cc PRIVATE -no-pie LINKER:--as-needed,--gc-sections)
