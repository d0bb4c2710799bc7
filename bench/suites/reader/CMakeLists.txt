find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(bench_reader main.cpp)
target_link_libraries(bench_reader PRIVATE tamis::tamis Eigen3::Eigen fmt::fmt)
tamis_own_target(bench_reader)
