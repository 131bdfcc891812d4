# The wrapper starts once for every compile, and each shared library delays that. So what it links
# takes fmt as headers, which lets it take the C++ library as an archive.
truecost_library(truecost_compiler_identity
  SOURCES compiler_identity.cpp compiler_process.cpp files.cpp
  PRIVATE fmt::fmt-header-only)
target_compile_definitions(truecost_compiler_identity
  PUBLIC TRUECOST_LLVM_MAJOR="${LLVM_VERSION_MAJOR}" PRIVATE XXH_INLINE_ALL)

truecost_library(truecost_invocation
  SOURCES compile.cpp invocation.cpp llvm_text.cpp option_table.cpp pass_through.cpp
  PUBLIC truecost_compiler_identity truecost_locations
  PRIVATE fmt::fmt-header-only truecost_target llvm_headers LLVMSupport)

truecost_library(truecost_served_build
  SOURCES flag_cache.cpp main.cpp outage.cpp plan_dependencies.cpp project_config.cpp
    served_build.cpp
  PUBLIC truecost_invocation
  PRIVATE fmt::fmt-header-only truecost_ledger truecost_plan_stamps truecost_target)

add_executable(truecost-cc hand_over.cpp)
target_link_libraries(truecost-cc PRIVATE truecost_served_build fmt::fmt-header-only)
target_link_options(truecost-cc PRIVATE
  -no-pie -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)

add_executable(truecost-cc-full
  job_build.cpp model_choice.cpp object_cache.cpp pinned_plan.cpp plan_client.cpp plan_flags.cpp
  plan_source.cpp)
target_link_libraries(truecost-cc-full PRIVATE
  truecost_served_build truecost_config truecost_connection truecost_ledger truecost_plan_messages
  truecost_target truecost_message_json truecost_rpc truecost_messages)
set_target_properties(truecost-cc-full PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(truecost-cc truecost-cc-full)

# Loading gRPC's shared libraries takes 16 ms. The archives come after our own libraries and before
# the shared ones, which are then not needed.
find_package(PkgConfig REQUIRED)
pkg_check_modules(WRAPPER_RPC REQUIRED grpc++ protobuf)
set(archives ${WRAPPER_RPC_STATIC_LIBRARIES} address_sorting upb re2 cares)
# OpenSSL stays shared, so that it gets the system's security updates.
list(REMOVE_ITEM archives atomic dl m pthread rt ssl crypto)
list(REMOVE_DUPLICATES archives)
list(TRANSFORM archives REPLACE "(.+)" "-l:lib\\1.a")
list(JOIN archives " " archives)
target_link_libraries(truecost-cc-full PRIVATE "-Wl,--start-group ${archives} -Wl,--end-group" ssl crypto)
target_link_options(truecost-cc-full PRIVATE -no-pie LINKER:--as-needed,--gc-sections)
