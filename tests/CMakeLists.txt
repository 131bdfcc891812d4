find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

# Debian's own Python, which is the one that sees the python3-* packages.
find_program(TRUECOST_PYTHON python3 HINTS /usr/bin REQUIRED)

# truecost_pytest(NAME): runs each pytest file of the current folder against the built programs.
function(truecost_pytest name)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    add_test(NAME ${name}.${stem}
      COMMAND ${TRUECOST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name}.${stem} PROPERTIES
      ENVIRONMENT TRUECOST_BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 1200 ${ARGN})
  endforeach()
endfunction()

truecost_pytest(source)
add_subdirectory(support)
add_subdirectory(models)
truecost_unit_test(marshal_test SOURCES proto/marshal_test.cpp LIBRARIES truecost_marshal)
add_subdirectory(passes)
add_subdirectory(kernels)
add_subdirectory(safety)
add_subdirectory(fuzz)
add_subdirectory(versions)
add_subdirectory(daemon)
truecost_unit_test(properties_test
  SOURCES client/properties_test.cpp LIBRARIES truecost_config truecost_invocation)
add_subdirectory(client/wrapper)
add_subdirectory(client/cli)
add_subdirectory(end_to_end)
add_subdirectory(release)
add_subdirectory(packaging)
