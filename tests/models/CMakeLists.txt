truecost_unit_test(models_test
  SOURCES search_test.cpp statistics_test.cpp LIBRARIES truecost_search)
