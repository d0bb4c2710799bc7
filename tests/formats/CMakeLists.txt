find_package(LibArchive REQUIRED)

tamis_add_tests(formats
  SOURCES converters_test.cpp generators_test.cpp matrix_market_test.cpp packed_files_test.cpp
    memory_limits_test.cpp
  LIBRARIES LibArchive::LibArchive OpenMP::OpenMP_CXX)
target_compile_definitions(test_formats PRIVATE TAMIS_DATA_DIR="${PROJECT_SOURCE_DIR}/data")
# The work is the library's, so optimising these would only slow the build.
set_source_files_properties(converters_test.cpp generators_test.cpp matrix_market_test.cpp
  memory_limits_test.cpp packed_files_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
