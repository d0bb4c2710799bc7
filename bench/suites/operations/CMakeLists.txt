add_executable(bench_operations eigen.cpp main.cpp)
target_link_libraries(bench_operations PRIVATE
  tamis_bench_program tamis::bench tamis::eigen OpenMP::OpenMP_CXX)
tamis_own_target(bench_operations)
