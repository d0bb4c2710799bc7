target_sources(tamis PRIVATE arguments.cpp)
tamis_add_kernels(histograms histogram.cu quantiles.cu row_lengths.cu)
