if(TAMIS_HAS_CUDA)
  add_executable(bench_plan_options main.cpp spmm.cpp)
  target_link_libraries(bench_plan_options PRIVATE
    tamis::bench tamis::cusparse CUDA::cusparse fmt::fmt)
  tamis_own_target(bench_plan_options)
endif()
