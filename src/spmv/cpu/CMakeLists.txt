target_sources(tamis PRIVATE
  isa.cpp kernels_portable.cpp pack_bands.cpp pack_pairs.cpp pack_scattered.cpp
  pack_slices.cpp pack_values.cpp packed_matrix.cpp partition.cpp plan.cpp products.cpp report.cpp
  several_vectors.cpp symmetry.cpp tiles.cpp)

function(tamis_cpu_source_property file property)
  set_property(SOURCE ${file} TARGET_DIRECTORY tamis APPEND PROPERTY ${property} ${ARGN})
endfunction()

# Without fused multiply-adds every instruction set gives the same bits, and memory sets the pace.
foreach(file kernels_portable.cpp kernels_avx2.cpp kernels_avx512.cpp products.cpp
    several_vectors.cpp)
  tamis_cpu_source_property(${file} COMPILE_OPTIONS -ffp-contract=off)
endforeach()

string(REGEX MATCH "^(x86_64|AMD64|amd64)$" x86 "${CMAKE_SYSTEM_PROCESSOR}")
tamis_cpu_source_property(isa.cpp COMPILE_DEFINITIONS TAMIS_HAS_X86_KERNELS=$<BOOL:${x86}>)
if(x86)
  target_sources(tamis PRIVATE kernels_avx2.cpp kernels_avx512.cpp)
  # Without any optimisation nothing is flattened, as the rule at the top of kernels.hpp needs.
  tamis_cpu_source_property(kernels_avx2.cpp COMPILE_OPTIONS -mavx2 -mbmi2
    $<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O1>)
  tamis_cpu_source_property(kernels_avx512.cpp COMPILE_OPTIONS
    -mavx512f -mavx512vl -mavx512dq -mavx512bw -mbmi2)
endif()
