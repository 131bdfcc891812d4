truecost_unit_test(models_test
  SOURCES counts_test.cpp dependence_test.cpp rivals_test.cpp search_test.cpp statistics_test.cpp LIBRARIES truecost_analysis truecost_search)
truecost_unit_test(calibration_test
  SOURCES calibration_test.cpp LIBRARIES truecost_calibration)
