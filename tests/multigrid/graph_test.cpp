// A cycle, and a product's new values, in CUDA graphs.
#include "tests/multigrid/problems.hpp"
#include "tests/support/captured_graph.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test::multigrid_problems {
namespace {

TEST(MultigridOnGpu, AGraphOfACycleFollowsNewValuesFromAGraphOfAProduct) {
  TAMIS_NEEDS_GPU();
  const OwnedStream stream;
  const Gpu gpu{stream};
  const auto a = to_device(Grid{}.matrix(), gpu);
  const auto shift =
      to_device(changed(Grid{}.matrix(),
                        [](int row, int column, double& value) { value = row == column ? 2 : 0; }),
                gpu);
  auto product = multiply(shift, a, gpu);
  const auto m = multigrid(product, gpu);
  const auto r = to_device(noise(a.rows), gpu);
  DeviceBuffer<double> z(r.size(), gpu);
  const CapturedGraph cycle(stream, [&] { m.apply(r, z, gpu); });
  EXPECT_FALSE(cycle.allocates());
  cycle.launch();
  const Vector expected = to_host(z, stream);

  const auto twice =
      to_device(changed(Grid{}.matrix(), [](int, int, double& value) { value *= 2; }), gpu);
  CapturedGraph(stream, [&] { product.update_values(shift.values, twice.values); }).launch();
  m.update(product.values);
  cycle.launch();
  const Vector found = to_host(z, stream);
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(2 * found[i], expected[i], 1e-3);
}

}  // namespace
}  // namespace tamis::test::multigrid_problems
