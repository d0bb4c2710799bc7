// How a test says that it needs a GPU.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

#include "tamis/device.hpp"

namespace tamis::test {

inline bool is_set(const char* variable) {
  const char* setting = std::getenv(variable);
  return setting != nullptr && std::string_view(setting) == "1";
}

inline bool gpu_required() { return is_set("TAMIS_REQUIRE_GPU"); }

/// With TAMIS_SMALL_GPU=1 the library sees 2 multiprocessors and 64 KiB of shared memory. That
/// stands in for an older card, and shrinks the plan's test matrices enough for racecheck.
inline void shrink_gpu_if_asked() {
  if (!is_set("TAMIS_SMALL_GPU")) return;
  auto& info = const_cast<DeviceInfo&>(device_info());
  info.multiprocessors = 2;
  info.shared_bytes_per_block = 64 << 10;
}

}  // namespace tamis::test

/// Leaves the test or SetUp as skipped if there is no GPU; as failed, with TAMIS_REQUIRE_GPU=1.
#define TAMIS_NEEDS_GPU()                                                   \
  if (const auto why = ::tamis::why_no_gpu()) {                             \
    if (::tamis::test::gpu_required()) FAIL() << "no GPU: " << why.value(); \
    GTEST_SKIP() << "no GPU: " << why.value();                              \
  }                                                                         \
  ::tamis::test::shrink_gpu_if_asked()
