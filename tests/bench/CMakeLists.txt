tamis_add_tests(bench
  SOURCES disturbance_test.cpp isolated_test.cpp measure_test.cpp output_test.cpp report_test.cpp
    sweep_test.cpp
  LIBRARIES tamis::bench tamis_report)
add_dependencies(test_bench tamis_cli)
