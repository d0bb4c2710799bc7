# The same tests run on the CPU, on the GPU, and with the GPU's kernels emulated.
add_library(solver_tests OBJECT factorisations_test.cpp honesty_test.cpp methods_test.cpp
  persistent_test.cpp rig.cpp solver_test.cpp vector_ops_test.cpp)
target_link_libraries(solver_tests PRIVATE tamis::tamis fmt::fmt GTest::gmock)
tamis_own_target(solver_tests)

tamis_add_tests(solvers
  SOURCES api_test.cpp eigen_test.cpp stopping_criterion_test.cpp ../conformance/heap_count.cpp
  LIBRARIES solver_tests tamis::eigen)
if(TAMIS_HAS_CUDA)
  target_sources(test_solvers PRIVATE other_threads_test.cpp)
endif()

tamis_add_tests(solvers_emulated PREFIX Emulated. SOURCES emulated.cpp
  LIBRARIES solver_tests emulator)
