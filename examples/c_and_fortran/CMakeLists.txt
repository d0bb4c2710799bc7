# A project with no C++, for an installed Tamis:
#   cmake -S examples/c_and_fortran -B build-c -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-c
cmake_minimum_required(VERSION 3.25)
project(tamis_c_examples LANGUAGES C)
find_package(tamis 0.1 REQUIRED COMPONENTS c)

foreach(example heat solve_file)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE tamis::c)
endforeach()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(rod rod.f90)
  target_link_libraries(rod PRIVATE tamis::c)
endif()
