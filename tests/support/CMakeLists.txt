truecost_unit_test(support_test
  SOURCES cpus_test.cpp file_tracer_test.cpp process_test.cpp LIBRARIES truecost_process)
