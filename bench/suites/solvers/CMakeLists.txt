add_executable(bench_solvers main.cpp cpu.cpp)
target_link_libraries(bench_solvers PRIVATE
  tamis_bench_program tamis::bench Eigen3::Eigen OpenMP::OpenMP_CXX)
tamis_own_target(bench_solvers)
if(TAMIS_HAS_CUDA)
  target_sources(bench_solvers PRIVATE cublas_solvers.cu gpu.cpp ilu.cpp vectors.cpp)
  target_link_libraries(bench_solvers PRIVATE tamis::cusparse CUDA::cublas)
endif()
