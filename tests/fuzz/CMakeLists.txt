find_package(LibArchive REQUIRED)

# Every build compiles the targets; with TAMIS_FUZZ and Clang they become bin/fuzz_NAME.
foreach(name lzss matrix_market npz)
  if(TAMIS_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE tamis::tamis LibArchive::LibArchive)
  tamis_own_target(fuzz_${name})
endforeach()
