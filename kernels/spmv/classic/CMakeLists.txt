file(GLOB classic_kernels CONFIGURE_DEPENDS *.cu)
tamis_add_kernels(classic ${classic_kernels})
