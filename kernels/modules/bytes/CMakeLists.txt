tamis_add_kernels(bytes count_bits.cu transform.cu)
