# How sources reach the library. Whatever needs CUDA is also listed in the global property
# TAMIS_CUDA_SOURCES, from which the tests build the same code for their emulator.

# A file that includes the others. nvcc spends five seconds on any file's headers, so a folder's
# small files are compiled as one.
function(tamis_join file prelude)
  foreach(part IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH part)
    cmake_path(RELATIVE_PATH part BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(APPEND prelude "#include \"${part}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "${prelude}")
endfunction()

# Files that only a build with CUDA has. It has their stand-in, no_cuda.cpp, otherwise.
function(tamis_add_with_cuda)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    set_property(GLOBAL APPEND PROPERTY TAMIS_CUDA_SOURCES ${file})
    if(TAMIS_HAS_CUDA)
      target_sources(tamis PRIVATE ${file})
    endif()
  endforeach()
  if(NOT TAMIS_HAS_CUDA AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/no_cuda.cpp)
    target_sources(tamis PRIVATE no_cuda.cpp)
  endif()
endfunction()

# The same for device code, compiled as one file.
function(tamis_add_kernels name)
  tamis_join(${name}.cu "" ${ARGN})
  tamis_add_with_cuda(${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
endfunction()

# Files that are written once, on kernels/backend, and compiled for each side.
function(tamis_add_for_both_sides name)
  tamis_join(${name}_cpu.cpp "" ${ARGN})
  target_sources(tamis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_cpu.cpp)
  tamis_add_kernels(${name}_gpu ${ARGN})
  if(NOT TAMIS_HAS_CUDA)
    tamis_join(${name}_no_gpu.cpp "#define TAMIS_GPU_SIDE\n" ${ARGN})
    target_sources(tamis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_no_gpu.cpp)
  endif()
endfunction()
