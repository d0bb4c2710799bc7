target_sources(tamis PRIVATE arguments.cpp error.cpp host_memory.cpp interruption.cpp isa.cpp
  mailbox.cpp memory_limits.cpp text.cpp threads.cpp transfer.cpp)
if(TAMIS_HAS_CUDA)
  target_sources(tamis PRIVATE
    architectures.cu cuda.cpp current_device.cpp device.cpp graph.cpp memory.cpp stream.cpp)
else()
  target_sources(tamis PRIVATE no_cuda.cpp)
endif()
