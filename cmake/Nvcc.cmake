# What the nvcc in CMAKE_CUDA_COMPILER can do on this machine. CMake's own detection would end the
# configuration at the first thing that it can't.

# Sets CMAKE_CUDA_HOST_COMPILER to one that works, or `obstacle` to why nvcc can't be used.
function(tamis_set_up_nvcc obstacle)
  set(${obstacle} "" PARENT_SCOPE)
  set(nvcc ${CMAKE_CUDA_COMPILER})
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9.]+)")
    set(${obstacle} "${nvcc} doesn't run, or isn't nvcc." PARENT_SCOPE)
    return()
  elseif(CMAKE_MATCH_1 VERSION_LESS 12.0)
    set(${obstacle} "${nvcc} is from CUDA ${CMAKE_MATCH_1}, and C++20 needs CUDA 12.0 or later. \
Name a newer one with -DCMAKE_CUDA_COMPILER." PARENT_SCOPE)
    return()
  elseif(CMAKE_CUDA_COMPILER_LOADED) # A parent project has chosen already.
    return()
  endif()

  # Each nvcc refuses the compilers that came after it, and an older g++ is often installed too.
  set(hosts ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX})
  if(NOT hosts)
    set(hosts ${CMAKE_CXX_COMPILER} g++ g++-15 g++-14 g++-13 g++-12 g++-11)
  endif()
  separate_arguments(cuda_flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/nvcc_probe.cpp)
  set(object ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_probe.o)
  set(advice "Install a g++ that this CUDA supports, and configure a new build folder with CXX \
set to it.")
  set(refusals "")
  foreach(name IN LISTS hosts)
    unset(host)
    find_program(host ${name} NO_CACHE)
    if(NOT host)
      continue()
    endif()
    execute_process(COMMAND ${nvcc} -ccbin ${host} ${cuda_flags} -std=c++20 -x cu -c ${source}
      -o ${object} RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
    if(failed)
      string(REGEX MATCH "(error|fatal)[^\n]*" first_error "${log}")
      string(APPEND refusals "\n ${host}: ${first_error}")
      continue()
    endif()
    # nvcc's own object would need CUDA's runtime, which is yet to be found.
    execute_process(COMMAND ${host} -std=c++20 -DKERNEL_HALF -c ${source} -o ${object})
    try_compile(links SOURCES ${source} LINK_LIBRARIES ${object} CXX_STANDARD 20 NO_CACHE)
    if(links)
      set(CMAKE_CUDA_HOST_COMPILER ${host} CACHE FILEPATH "nvcc's host compiler" FORCE)
      return()
    endif()
    string(APPEND refusals "\n ${host}: nvcc accepts it, but its C++20 symbols don't link with \
those of ${CMAKE_CXX_COMPILER}")
  endforeach()
  set(${obstacle} "${nvcc} has no host compiler to work with. ${advice}${refusals}" PARENT_SCOPE)
endfunction()

# The cards in sight that Tamis and nvcc support, or else those of a cluster whose login node this
# may be. A bare number gives PTX as well, which newer cards can run.
function(tamis_default_cuda_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards ERROR_QUIET)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  string(REPLACE "." "" cards "${cards}")
  string(REPLACE "\n" ";" cards "${cards}")
  set(architectures "")
  foreach(architecture IN LISTS known)
    if(architecture GREATER_EQUAL 75 AND architecture IN_LIST cards)
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
  if(NOT architectures)
    set(architectures 75-virtual 80-real 90)
  endif()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()
