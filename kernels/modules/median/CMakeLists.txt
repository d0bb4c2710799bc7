target_sources(tamis PRIVATE arguments.cpp)
tamis_add_with_cuda(median.cu)
