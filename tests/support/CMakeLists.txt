truecost_unit_test(support_test
  SOURCES cpus_test.cpp file_tracer_test.cpp process_test.cpp side_by_side_test.cpp spawn_test.cpp
  LIBRARIES truecost_process)
