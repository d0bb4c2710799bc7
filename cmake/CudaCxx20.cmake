# These versions of CMake don't know nvcc's flag for C++20. A user's .cu files need it as ours do,
# so it is cached, which lets every folder see it, and the installed package reads this file too.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()
