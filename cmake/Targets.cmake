# What every target of ours shares: includes are spelled from the project's root.
add_library(truecost_options INTERFACE)
target_include_directories(truecost_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(truecost_options INTERFACE
  -Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${TRUECOST_WERROR}>:-Werror>)

if(TRUECOST_SANITIZE)
  add_compile_options(-O0 -g1 -fsanitize=${TRUECOST_SANITIZE} -fno-sanitize-recover=all)
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -fsanitize=${TRUECOST_SANITIZE}")
endif()

# truecost_library(NAME [SOURCES file...] [PUBLIC lib...] [PRIVATE lib...])
# With no SOURCES it takes all of the current folder.
function(truecost_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_SOURCES)
    file(GLOB ARG_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC truecost_options ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# truecost_unit_test(NAME SOURCES file... LIBRARIES lib...)
function(truecost_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE
    truecost_options GTest::gmock GTest::gtest_main rapidcheck ${ARG_LIBRARIES})
  # Optimizing test bodies doubles their compile time and checks nothing more.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
    PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
endfunction()
