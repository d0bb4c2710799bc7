// Tests that run on each side, written once.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "src/runtime/widest_vectors.hpp"
#include "tamis/buffer.hpp"
#include "tamis/image.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {

using Bytes = std::vector<std::uint8_t>;

/// The CPU counts once for each of its instruction sets.
enum class Side { portable, avx2, avx512, gpu };
inline void PrintTo(Side side, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << std::array{"portable", "avx2", "avx512", "gpu"}.at(static_cast<int>(side));
}

/// Those that this executable tests.
std::vector<Side> sides();

inline Bytes random_bytes(std::size_t size, Seeded& random, int values = 256) {
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = random.below(values);
  return bytes;
}

/// Memory of exactly its size, so that a sanitizer sees any access past it.
template <class T>
class Array {
 public:
  Array(std::vector<T> elements, Side side) : host_(std::move(elements)) {
    if (side == Side::gpu) device_ = to_device(host_);
  }

  std::span<T> on(Cpu /*cpu*/) { return host_; }
  DeviceSpan<T> on(Gpu /*gpu*/) { return device_; }

  /// `pitch` is in elements.
  template <class Where>
  ImageOn<T, Where> image(Where where, std::size_t first, std::size_t width, std::size_t height,
                          std::size_t pitch) {
    return {on(where).data() + first, width, height, pitch * sizeof(T)};
  }

  std::vector<T> read() const { return device_.empty() ? host_ : to_host(device_, Stream{}); }

 private:
  std::vector<T> host_;
  DeviceBuffer<T> device_;
};

class OnEachSide : public testing::TestWithParam<Side> {
 protected:
  void SetUp() override {
    if (GetParam() == Side::gpu) {
      TAMIS_NEEDS_GPU();
    } else {
      detail::widest_allowed = static_cast<detail::cpu::Isa>(GetParam());
    }
  }
  void TearDown() override { detail::widest_allowed = detail::cpu::Isa::avx512; }

  template <class T>
  Array<T> array(std::vector<T> elements) const {
    return {std::move(elements), GetParam()};
  }

  /// Calls `work` with this side's `Cpu` or `Gpu`.
  void run(const auto& work) {
    if (GetParam() == Side::gpu) return work(Gpu{});
    work(Cpu{3});
  }

  Seeded random{5};
};

}  // namespace tamis::test

#define TAMIS_ON_EACH_SIDE(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(sides()), testing::PrintToStringParamName())
