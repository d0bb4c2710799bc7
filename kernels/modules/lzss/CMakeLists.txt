tamis_add_with_cuda(decode.cu)
