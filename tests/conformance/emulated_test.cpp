// The device code of every kernel in the registry on the emulator, so that a
// machine with no GPU checks their logic.
#include <gtest/gtest.h>

#include <limits>

#include "tests/conformance/erase_types.hpp"
#include "tests/conformance/trial.hpp"

namespace tamis::test {
namespace {

template <Scalar T, Index I>
void add_gpu_kernels(std::vector<Subject>& subjects) {
  for (const auto& entry : builtin_kernels<T, I>()) {
    if (entry.runs_on_gpu()) subjects.push_back(erase_types(entry));
  }
}

/// One product with NaN in y and in the first of x, where padding would meet it, and one with none.
Check right_despite_nan(const Problem& problem) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  Values x = random_values(problem.shape.matrix.cols, 0);
  if (!x.empty()) x.front() = nan;
  return [poisoned = problem.product(1, x, 0, Values(problem.shape.matrix.rows, nan)),
          finite = problem.product({2, 1}, {-1, 3})](const Trial& trial) {
    const auto kernel = trial.make();
    trial.check(*kernel, poisoned);
    trial.check(*kernel, finite);
  };
}

TEST(RegisteredKernels, AreRightOnEveryShape) {
  std::vector<Subject> subjects;
  add_gpu_kernels<float, std::int32_t>(subjects);
  add_gpu_kernels<std::complex<double>, std::int64_t>(subjects);
  for (const auto shapes : {varied_shapes, boundary_shapes, empty_shapes, repeated_column_shapes}) {
    const Findings findings = run_contract({"", shapes, right_despite_nan}, subjects, {Gpu{}});
    ASSERT_EQ(2 * findings.kernels.size(), subjects.size());
    for (const Finding& finding : findings.kernels) {
      EXPECT_GT(finding.kept, 0) << finding.kernel;
      EXPECT_EQ(finding.broken, 0) << finding.kernel << ' ' << finding.examples.front();
    }
  }
}

}  // namespace
}  // namespace tamis::test
