tamis_add_tests(cpu
  SOURCES check.cpp contracts_test.cpp layouts_test.cpp memory_test.cpp shapes_test.cpp
    options_test.cpp several_vectors_test.cpp symmetry_test.cpp values_test.cpp
  LIBRARIES OpenMP::OpenMP_CXX)
