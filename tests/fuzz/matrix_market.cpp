// The input is a file as it stands: Matrix Market, a list of numbers, or either one packed.
#include "tests/fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tamis::fuzz::check_readers({reinterpret_cast<const char*>(data), size});
  return 0;
}
