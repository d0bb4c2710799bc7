add_library(conformance_trials OBJECT problem.cpp shapes.cpp trial.cpp)
target_link_libraries(conformance_trials PUBLIC tamis::tamis fmt::fmt)
tamis_own_target(conformance_trials)

tamis_add_tests(conformance
  SOURCES bsr_test.cpp contracts.cpp heap_count.cpp main.cpp subject.cpp suite_test.cpp
  LIBRARIES conformance_trials tamis::bench $<TARGET_NAME_IF_EXISTS:tamis::cusparse>)

tamis_add_tests(kernels_emulated PREFIX Emulated.
  SOURCES emulated_test.cpp ../vector/primitives_test.cpp
  LIBRARIES conformance_trials emulator)
target_compile_definitions(test_kernels_emulated PRIVATE TAMIS_EMULATED)
