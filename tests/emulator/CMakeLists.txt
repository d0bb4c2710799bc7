# Runs the library's device code on the CPU. The headers here stand in for CUDA's, and these objects
# take the place of the library's own at link time.
get_property(sources GLOBAL PROPERTY TAMIS_CUDA_SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(GET source EXTENSION extension)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}${extension}.cpp)
  file(CONFIGURE OUTPUT ${file} CONTENT
    "#define TAMIS_GPU_SIDE\n#include <cuda_runtime.h>\n#include \"${source}\"\n")
  list(APPEND emulated ${file})
endforeach()

add_library(emulator OBJECT block.cpp runtime.cpp ${emulated})
target_include_directories(emulator BEFORE PRIVATE .)
target_link_libraries(emulator PUBLIC tamis::tamis fmt::fmt)
tamis_own_target(emulator)
target_compile_options(emulator PRIVATE -UTAMIS_HAS_CUDA -DTAMIS_HAS_CUDA=1
  -fno-strict-aliasing -Wno-unknown-pragmas
  $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-maybe-uninitialized,-Wno-pass-failed>)
