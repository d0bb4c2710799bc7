file(GLOB layouts CONFIGURE_DEPENDS */*.cu)
tamis_add_kernels(plan ${layouts} dot.cu inspect.cu strips.cu values.cu)
tamis_add_with_cuda(region.cu)
