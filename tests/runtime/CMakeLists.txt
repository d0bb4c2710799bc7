tamis_add_tests(runtime SOURCES buffer_test.cpp threads_test.cpp)
