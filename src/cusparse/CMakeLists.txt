if(NOT TAMIS_HAS_CUDA)
  return()
endif()

add_library(tamis_cusparse kernels.cpp library.cpp)
add_library(tamis::cusparse ALIAS tamis_cusparse)
target_link_libraries(tamis_cusparse PUBLIC tamis::tamis PRIVATE CUDA::cusparse fmt::fmt)
tamis_own_target(tamis_cusparse)
