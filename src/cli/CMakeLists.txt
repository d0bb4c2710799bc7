find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What `tamis` and `tamis-mpi` share.
add_library(tamis_cli_common STATIC
  console.cpp output.cpp solve_columns.cpp solve_problem.cpp solve_report.cpp)
target_link_libraries(tamis_cli_common PUBLIC
  tamis::tamis CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
tamis_own_target(tamis_cli_common)

add_executable(tamis_cli main.cpp
  bench.cpp convert.cpp histogram.cpp info.cpp lzss.cpp median.cpp multiply.cpp report.cpp solve.cpp)
set_target_properties(tamis_cli PROPERTIES OUTPUT_NAME tamis)
target_link_libraries(tamis_cli PRIVATE tamis_cli_common tamis_png tamis_report)
tamis_own_target(tamis_cli)

if(TAMIS_MPI)
  add_executable(tamis_mpi_cli mpi_main.cpp mpi_solve.cpp)
  set_target_properties(tamis_mpi_cli PROPERTIES OUTPUT_NAME tamis-mpi)
  target_link_libraries(tamis_mpi_cli PRIVATE tamis_cli_common tamis::mpi OpenMP::OpenMP_CXX)
  tamis_own_target(tamis_mpi_cli)
endif()
