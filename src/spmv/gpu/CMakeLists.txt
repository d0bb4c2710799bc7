target_sources(tamis PRIVATE partition.cpp workspace.cpp)
tamis_add_with_cuda(choose.cpp describe.cpp gpu_matrix.cpp plan.cpp)
