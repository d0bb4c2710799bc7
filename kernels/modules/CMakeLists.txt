target_sources(tamis PRIVATE histogram/bins.cpp median/arguments.cpp)
tamis_add_kernels(bytes bytes/count_bits.cu bytes/transform.cu)
tamis_add_kernels(histograms histogram/histogram.cu histogram/quantiles.cu histogram/row_lengths.cu)
tamis_add_with_cuda(lzss/decode.cu median/median.cu)
