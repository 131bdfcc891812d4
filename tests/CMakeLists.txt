find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

# Debian's own Python, which is the one that sees the python3-* packages.
find_program(TRUECOST_PYTHON python3 HINTS /usr/bin REQUIRED)

# truecost_pytest(NAME): runs the pytest files of the current folder against the built programs.
function(truecost_pytest name)
  add_test(NAME ${name}
    COMMAND ${TRUECOST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT TRUECOST_BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 1200 ${ARGN})
endfunction()

add_subdirectory(models)
add_subdirectory(passes)
add_subdirectory(kernels)
add_subdirectory(daemon)
add_subdirectory(client/wrapper)
add_subdirectory(client/cli)
add_subdirectory(end_to_end)
