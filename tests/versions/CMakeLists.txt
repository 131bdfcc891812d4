# scripts/check-llvm runs these. The newest LLVM also has all other tests.
foreach(version IN LISTS TRUECOST_LLVM_VERSIONS)
  set(files versions/test_knobs_or_absence.py versions/test_in_use.py)
  if(NOT version EQUAL LLVM_VERSION_MAJOR)
    list(APPEND files kernels/test_same_results.py safety/test_floating_point.py safety/test_loop_nests.py
      safety/test_constant_time.py)
  endif()
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    add_test(NAME llvm-${version}.${stem}
      COMMAND ${TRUECOST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/${file})
    set_tests_properties(llvm-${version}.${stem} PROPERTIES
      ENVIRONMENT "TRUECOST_BUILD_DIR=${PROJECT_BINARY_DIR};TRUECOST_LLVM=${version}" TIMEOUT 1200)
  endforeach()
endforeach()
