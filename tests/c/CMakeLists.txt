tamis_add_tests(c SOURCES c_test.cpp LIBRARIES tamis::c)
