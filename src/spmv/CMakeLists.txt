target_sources(tamis PRIVATE kernel.cpp registry.cpp)
set_property(GLOBAL APPEND PROPERTY TAMIS_CUDA_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/registry.cpp)

add_subdirectory(cpu)
add_subdirectory(gpu)
