target_sources(tamis PRIVATE cpu_primitives.cpp workspace.cpp)
tamis_add_kernels(primitives gather_scatter.cu reduce.cu scale.cu segmented_reduce.cu)
tamis_add_for_both_sides(vector vector_ops.cpp vector_space.cpp)
