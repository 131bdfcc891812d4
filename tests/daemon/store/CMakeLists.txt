truecost_unit_test(store_test SOURCES secrets_test.cpp store_test.cpp LIBRARIES truecost_store)
