if(TAMIS_HAS_CUDA)
  add_executable(bench_plan_options main.cpp)
  target_link_libraries(bench_plan_options PRIVATE
    tamis_bench_program tamis::bench tamis::cusparse CUDA::cusparse)
  tamis_own_target(bench_plan_options)
endif()
