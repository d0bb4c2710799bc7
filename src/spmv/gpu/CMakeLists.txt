target_sources(tamis PRIVATE partition.cpp plan.cpp)
set_property(GLOBAL APPEND PROPERTY TAMIS_CUDA_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/plan.cpp)
tamis_add_with_cuda(choose.cpp gpu_matrix.cpp report.cpp)
