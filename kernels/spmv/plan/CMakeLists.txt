tamis_add_with_cuda(region.cu)
tamis_add_kernels(plan several_vectors.cu dot.cu
  bands_build.cu panels_build.cu panels_cut.cu slices_build.cu slices_cut.cu
  inspect.cu strips.cu values.cu)
