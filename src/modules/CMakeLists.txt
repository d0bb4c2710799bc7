target_sources(tamis PRIVATE bytes.cpp histogram.cpp median.cpp
  lzss/container.cpp lzss/decode.cpp lzss/encode.cpp)
