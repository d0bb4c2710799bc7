add_executable(bench_reader main.cpp)
target_link_libraries(bench_reader PRIVATE tamis_bench_program Eigen3::Eigen)
tamis_own_target(bench_reader)
# Merely loading cuSPARSE would add to the peak memory.
target_link_options(bench_reader PRIVATE LINKER:--as-needed)
