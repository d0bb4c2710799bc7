find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(bench_primitives eigen.cpp main.cpp workloads.cpp)
target_link_libraries(bench_primitives PRIVATE tamis::tamis benchmark::benchmark Eigen3::Eigen)
tamis_own_target(bench_primitives)
if(TAMIS_HAS_CUDA)
  target_sources(bench_primitives PRIVATE thrust.cu)
endif()
