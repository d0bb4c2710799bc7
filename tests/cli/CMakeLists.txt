find_package(nlohmann_json REQUIRED)

tamis_add_tests(cli SOURCES cli_test.cpp files_test.cpp manual_test.cpp solve_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(test_cli tamis_cli eigen_switch pagerank poisson quick_start)
if(TAMIS_HAS_CUDA)
  add_dependencies(test_cli own_kernel time_stepping)
endif()
