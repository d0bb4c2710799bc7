find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

add_library(tamis_bench
  harness/child.cpp harness/isolated.cpp harness/measure.cpp harness/reference.cpp harness/stage.cpp
  harness/serialize.cpp harness/sweep.cpp
  harness/records/json.cpp harness/records/run_file.cpp harness/records/runs.cpp
  harness/records/structure.cpp
  harness/summary/figures.cpp harness/summary/tables.cpp harness/summary/verdict.cpp
  harness/timing/cpu_timer.cpp harness/timing/doubt.cpp harness/timing/machine.cpp
  harness/timing/timer.cpp
  suites/cases.cpp
  ../src/peers/eigen.cpp ../src/peers/kernels.cpp)
add_library(tamis::bench ALIAS tamis_bench)
target_link_libraries(tamis_bench
  PUBLIC tamis::tamis
  PRIVATE OpenMP::OpenMP_CXX fmt::fmt
    $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
tamis_own_target(tamis_bench)
set_source_files_properties(harness/timing/machine.cpp PROPERTIES
  COMPILE_DEFINITIONS TAMIS_EIGEN_VERSION="${Eigen3_VERSION}")

if(TAMIS_HAS_CUDA)
  target_sources(tamis_bench PRIVATE harness/timing/gpu_timer.cu)
  target_link_libraries(tamis_bench PRIVATE tamis::cusparse)
endif()

add_subdirectory(report)

if(TAMIS_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
  add_library(tamis_bench_program STATIC suites/program.cpp)
  target_link_libraries(tamis_bench_program PUBLIC tamis::tamis benchmark::benchmark fmt::fmt)
  tamis_own_target(tamis_bench_program)
  foreach(suite modules mpi multigrid operations plan_options primitives reader solvers)
    add_subdirectory(suites/${suite})
  endforeach()
endif()
