tamis_add_tests(dynamic SOURCES dynamic_test.cpp strategy_test.cpp)
