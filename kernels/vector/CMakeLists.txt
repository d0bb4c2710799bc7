target_sources(tamis PRIVATE cpu_primitives.cpp workspace.cpp)
tamis_add_kernels(primitives gather_scatter.cu reduce.cu segmented_reduce.cu instantiate.hpp)
tamis_add_for_both_sides(vector scale.cpp vector_ops.cpp vector_space.cpp widen.cpp)
