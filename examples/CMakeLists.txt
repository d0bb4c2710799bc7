# Part of Tamis's build, whose tests run these, and also a project of its own for an installed Tamis:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET tamis::tamis)
  project(tamis_examples LANGUAGES CXX)
  find_package(tamis 0.1 REQUIRED OPTIONAL_COMPONENTS bench cusparse eigen mpi)
  if(TARGET tamis::cusparse) # Only a Tamis with CUDA has it.
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
      enable_language(CUDA)
    endif()
  endif()
endif()

# Leaves the example out if this Tamis lacks the library.
function(tamis_add_example file library)
  if(NOT TARGET ${library})
    return()
  endif()
  cmake_path(GET file STEM name)
  if(name STREQUAL "manual") # Snippets, with no main
    add_library(${name} OBJECT ${file})
  else()
    add_executable(${name} ${file})
  endif()
  target_link_libraries(${name} PRIVATE ${library})
  if(COMMAND tamis_own_target)
    # The work is all in the library.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
    tamis_own_target(${name})
  endif()
endfunction()

tamis_add_example(quick_start.cpp tamis::tamis)
tamis_add_example(poisson.cpp tamis::tamis)
tamis_add_example(pagerank.cpp tamis::tamis)
tamis_add_example(eigen_switch.cpp tamis::eigen)
tamis_add_example(manual.cpp tamis::eigen)
tamis_add_example(mpi_poisson.cpp tamis::mpi)
if(CMAKE_CUDA_COMPILER_LOADED)
  tamis_add_example(own_kernel.cu tamis::bench)
  tamis_add_example(time_stepping.cu tamis::tamis)
endif()
