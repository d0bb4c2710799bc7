find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

add_library(tamis_bench
  cases.cpp folder.cpp kernels.cpp eigen.cpp portrait.cpp
  reference.cpp stage.cpp timer.cpp cpu_timer.cpp machine.cpp measure.cpp child.cpp isolated.cpp
  doubt.cpp figures.cpp verdict.cpp text.cpp tables.cpp json.cpp run_file.cpp runs.cpp sweep.cpp)
add_library(tamis::bench ALIAS tamis_bench)
target_link_libraries(tamis_bench
  PUBLIC tamis::tamis
  PRIVATE OpenMP::OpenMP_CXX fmt::fmt
    $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
tamis_own_target(tamis_bench)
set_source_files_properties(machine.cpp PROPERTIES
  COMPILE_DEFINITIONS TAMIS_EIGEN_VERSION="${Eigen3_VERSION}")
# Nothing in these is timed, and they compile in half the time so.
set_source_files_properties(
  cases.cpp kernels.cpp measure.cpp isolated.cpp tables.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(
  doubt.cpp figures.cpp folder.cpp run_file.cpp runs.cpp sweep.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(TAMIS_HAS_CUDA)
  target_sources(tamis_bench PRIVATE gpu_timer.cu)
  target_link_libraries(tamis_bench PRIVATE tamis::cusparse)
endif()

add_subdirectory(report)

if(TAMIS_BUILD_BENCHMARKS)
  foreach(suite micro modules mpi plan_options reader solvers)
    add_subdirectory(${suite})
  endforeach()
endif()
