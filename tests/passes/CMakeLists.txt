find_program(TRUECOST_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_test(NAME passes
  COMMAND ${TRUECOST_PYTHON} -B ${TRUECOST_LIT} --verbose --show-unsupported --workers 1
          --param build=${PROJECT_BINARY_DIR} --param tools=${LLVM_TOOLS_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR})
