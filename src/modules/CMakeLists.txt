target_sources(tamis PRIVATE bytes.cpp histogram.cpp median/median.cpp
  lzss/container.cpp lzss/decode.cpp lzss/encode.cpp)

# Wide vectors never cross a call that is not inlined, and a loop that divides may use them too.
set_property(SOURCE bytes.cpp histogram.cpp median/median.cpp TARGET_DIRECTORY tamis
  APPEND PROPERTY COMPILE_OPTIONS -Wno-psabi -fno-trapping-math)
