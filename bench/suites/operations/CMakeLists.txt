add_executable(bench_operations c_interface.cpp eigen.cpp main.cpp)
target_link_libraries(bench_operations PRIVATE
  tamis_bench_program tamis::bench tamis::c tamis::eigen OpenMP::OpenMP_CXX)
tamis_own_target(bench_operations)
