# The same tests run twice: on the GPU, and with the plan's kernels emulated on the CPU.
add_library(plan_tests OBJECT contract_test.cpp layout_test.cpp options_test.cpp
  structure_test.cpp)
target_link_libraries(plan_tests PRIVATE tamis::tamis GTest::gmock)
tamis_own_target(plan_tests)

tamis_add_tests(plan SOURCES partition_test.cpp LIBRARIES plan_tests)
if(TAMIS_HAS_CUDA)
  target_sources(test_plan PRIVATE graph_test.cpp huge_test.cu)
endif()

tamis_add_tests(plan_emulated PREFIX Emulated. LIBRARIES plan_tests emulator)
