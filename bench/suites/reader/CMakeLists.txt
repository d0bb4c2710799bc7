# Not tamis::bench, as merely loading its cuSPARSE would add to the peak memory.
add_executable(bench_reader main.cpp ../../harness/child.cpp)
target_link_libraries(bench_reader PRIVATE tamis_bench_program Eigen3::Eigen)
tamis_own_target(bench_reader)
