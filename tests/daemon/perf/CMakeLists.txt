add_executable(measure_workload workload.cpp)
target_link_libraries(measure_workload PRIVATE truecost_options Threads::Threads)
target_compile_options(measure_workload PRIVATE -O1 -g)
# The tests look for its file name.
set_target_properties(measure_workload PROPERTIES UNITY_BUILD OFF)

truecost_unit_test(perf_test
  SOURCES meter_test.cpp
  LIBRARIES truecost_perf truecost_binary)
target_compile_definitions(perf_test PRIVATE WORKLOAD="$<TARGET_FILE:measure_workload>"
  LLVM_STRIP="${LLVM_TOOLS_BINARY_DIR}/llvm-strip" PYTHON="${TRUECOST_PYTHON}")
add_dependencies(perf_test measure_workload)

add_executable(counter_probe counter_probe.cpp)
target_link_libraries(counter_probe PRIVATE truecost_perf)
add_test(NAME hardware_counters COMMAND counter_probe)
set_tests_properties(hardware_counters PROPERTIES SKIP_RETURN_CODE 77)

set_target_properties(measure_workload counter_probe PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
