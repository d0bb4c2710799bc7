# The same tests run on the CPU, on the GPU, and with the GPU emulated.
add_library(sparse_tests OBJECT operations_test.cpp structure_test.cpp)
target_link_libraries(sparse_tests PUBLIC tamis::tamis GTest::gmock)
tamis_own_target(sparse_tests)

tamis_add_tests(sparse SOURCES cpu_test.cpp ../conformance/heap_count.cpp LIBRARIES sparse_tests)
tamis_add_tests(sparse_emulated PREFIX Emulated. LIBRARIES sparse_tests emulator)
