# Always shared, so that a C or Fortran program links it alone, without C++'s libraries or CUDA's.
# Its files are compiled as one, since nearly all of their cost is in the headers that they share.
tamis_join(binding.cpp "" boundary.cpp matrices.cpp options.cpp solvers.cpp)
add_library(tamis_c SHARED ${CMAKE_CURRENT_BINARY_DIR}/binding.cpp)
add_library(tamis::c ALIAS tamis_c)
target_include_directories(tamis_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tamis_c PRIVATE tamis::tamis fmt::fmt)
tamis_own_target(tamis_c)

# The caller may have a CUDA runtime or a Tamis of its own, which must not meet those in here.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tamis_c PRIVATE LINKER:--version-script=${exports})
set_target_properties(tamis_c PROPERTIES LINK_DEPENDS ${exports})
