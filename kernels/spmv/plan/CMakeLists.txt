file(GLOB layouts CONFIGURE_DEPENDS */*.cu)
tamis_add_kernels(plan ${layouts} column_factors.cu dot.cu inspect.cu off_diagonal.cu strips.cu values.cu)
tamis_add_with_cuda(region.cu)
