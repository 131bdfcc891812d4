truecost_unit_test(binary_test
  SOURCES hot_loop_test.cpp source_lines_test.cpp LIBRARIES truecost_disassembly truecost_process)
target_compile_definitions(binary_test PRIVATE CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
