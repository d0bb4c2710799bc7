target_sources(tamis PRIVATE ilut.cpp matching.cpp minimum_degree.cpp threshold_factors.cpp)

# Without fused multiply-adds every instruction set gives the same bits.
set_property(SOURCE threshold_factors.cpp TARGET_DIRECTORY tamis APPEND PROPERTY COMPILE_OPTIONS
  -ffp-contract=off)
