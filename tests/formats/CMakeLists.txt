find_package(LibArchive REQUIRED)

set(sources converters_test.cpp generators_test.cpp matrix_market_test.cpp npz_test.cpp
  memory_limits_test.cpp packed_files_test.cpp vectors_test.cpp)
tamis_add_tests(formats SOURCES ${sources}
  LIBRARIES LibArchive::LibArchive OpenMP::OpenMP_CXX fmt::fmt)
target_compile_definitions(test_formats PRIVATE TAMIS_DATA_DIR="${PROJECT_SOURCE_DIR}/data")
