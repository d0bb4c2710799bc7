tamis_add_with_cuda(classic.cu)
