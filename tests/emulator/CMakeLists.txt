# Runs device code on the CPU. Its headers stand in for CUDA's, and its objects for the library's.
add_library(emulator OBJECT block.cpp device.cpp)
target_include_directories(emulator BEFORE PUBLIC .)
target_compile_options(emulator PUBLIC
  -fno-strict-aliasing -Wno-unknown-pragmas
  $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-maybe-uninitialized,-Wno-pass-failed>)
target_link_libraries(emulator PUBLIC tamis::tamis fmt::fmt)

add_library(emulated_solvers OBJECT plan.cpp solvers.cpp)
target_link_libraries(emulated_solvers PRIVATE emulator)

foreach(target emulator emulated_solvers)
  target_compile_options(${target} PRIVATE -O1)
  tamis_own_target(${target})
endforeach()
