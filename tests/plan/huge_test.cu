// More than 2^31 entries, made on the device because no test machine need hold them on the host.
#include "kernels/backend/loops.hpp"
#include "tamis/spmv_gpu.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test {
namespace {

using std::int64_t;

// Small whole numbers throughout, so that the right answer is exact in any order.
struct HugeMatrix {
  static constexpr int64_t length = 1001;
  static constexpr int64_t rows = (int64_t{1} << 31) / length + 100000;
  static constexpr int64_t entries = rows * length;

  static __device__ int64_t column(int64_t entry) {
    return (entry / length + entry * entry % 5003) % rows;
  }
  static __device__ float value(int64_t entry) { return static_cast<float>(entry % 509 - 254); }
  static __device__ float x(int64_t column) { return static_cast<float>(column % 13 - 6); }
};

void check_huge_product() {
  using detail::tabulate;
  using A = HugeMatrix;
  const Gpu gpu{};
  const DeviceCsr<float, int64_t> matrix{
      A::rows, A::rows,
      tabulate<int64_t>(A::rows + 1, gpu, [] __device__(int64_t row) { return row * A::length; }),
      tabulate<int64_t>(A::entries, gpu, [] __device__(int64_t i) { return A::column(i); }),
      tabulate<float>(A::entries, gpu, [] __device__(int64_t i) { return A::value(i); })};
  const auto x = tabulate<float>(A::rows, gpu, [] __device__(int64_t i) { return A::x(i); });
  const auto expected = tabulate<float>(A::rows, gpu, [] __device__(int64_t row) {
    float sum = 0;
    for (int64_t i = row * A::length; i < (row + 1) * A::length; ++i)
      sum += A::value(i) * A::x(A::column(i));
    return sum;
  });

  DeviceBuffer<float> y(A::rows, gpu);
  SpmvPlan(matrix.view(), gpu).apply(x, y);
  EXPECT_GT(matrix.nnz(), int64_t{1} << 31);
  EXPECT_TRUE(to_host(y, gpu.stream) == to_host(expected, gpu.stream));
}

}  // namespace

TEST(PlanSize, MoreThanTwoBillionEntries) {
  TAMIS_NEEDS_GPU();
  if (device_info().memory_bytes < std::size_t{60} << 30) GTEST_SKIP() << "needs a GPU of 60 GiB";
  check_huge_product();
}

}  // namespace tamis::test
