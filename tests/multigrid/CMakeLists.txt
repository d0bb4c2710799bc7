# The same tests run on the CPU, on the GPU, and with the GPU emulated.
add_library(multigrid_tests OBJECT multigrid_test.cpp problems.cpp)
target_link_libraries(multigrid_tests PUBLIC tamis::tamis GTest::gmock)
tamis_own_target(multigrid_tests)

tamis_add_tests(multigrid SOURCES cpu_test.cpp ../conformance/heap_count.cpp
  LIBRARIES multigrid_tests)
if(TAMIS_HAS_CUDA)
  target_sources(test_multigrid PRIVATE graph_test.cpp)
endif()
tamis_add_tests(multigrid_emulated PREFIX Emulated. LIBRARIES multigrid_tests emulator)
