find_package(ZLIB REQUIRED)

# The same tests run twice: on the CPU and the GPU, and with the kernels emulated.
add_library(module_tests OBJECT bytes_test.cpp histogram_test.cpp lzss_test.cpp median_test.cpp)
target_link_libraries(module_tests PUBLIC tamis::tamis GTest::gmock ZLIB::ZLIB)
tamis_own_target(module_tests)

tamis_add_tests(modules SOURCES command_test.cpp container_test.cpp real_device_test.cpp
  LIBRARIES module_tests tamis_png)
add_dependencies(test_modules tamis_cli)

tamis_add_tests(modules_emulated PREFIX Emulated. SOURCES emulated.cpp
  LIBRARIES module_tests emulator)
