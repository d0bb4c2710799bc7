// Each test runs its body in a new process, as one that has used CUDA or OpenMP must not fork.
#include "bench/harness/isolated.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "bench/harness/summary/figures.hpp"
#include "tests/bench/kernels.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::bench {
namespace {

using test::be_right;
using test::tampered;

/// Writes "kernel=status:reason;" for each kernel, and exits.
[[noreturn]] void report(const Machine& machine, const std::vector<KernelEntry<double>>& kernels,
                         const std::function<Csr<double>()>& load = test::small_matrix,
                         double limit_seconds = 0) {
  std::vector<KernelName> names;
  names.reserve(kernels.size());
  for (const auto& kernel : kernels) names.push_back({kernel.name, kernel.runs_on_gpu()});
  const Job job = [&](Result& result, std::span<const KernelName> left, const Progress& progress) {
    measure_into(result, load().view(), {kernels.end() - std::ssize(left), kernels.end()},
                 progress);
  };
  Result result{machine};
  measure_in_children(result, names, job, [](const Result&) {}, limit_seconds);
  for (const Measurement& m : result.measurements) {
    std::cerr << m.kernel << '=' << to_string(m.status) << ':' << m.reason << ';';
  }
  std::_Exit(0);
}

class Isolated : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Isolated, ACrashCostsOnlyItsKernel) {
  const std::vector kernels = {
      tampered("a", be_right), tampered("b", [](auto, auto) { std::raise(SIGKILL); }),
      tampered("c", [](auto, auto) { std::_Exit(0); }), tampered("d", be_right)};
  EXPECT_EXIT(report(test::one_thread(), kernels), testing::ExitedWithCode(0),
              "a=ok:;b=error:the process died: Killed.*;c=error:the process ended early;d=ok:;$");
}

TEST_F(Isolated, AMatrixThatFailsToLoadFailsEveryKernel) {
  const std::vector kernels = {tampered("a", be_right), tampered("b", be_right)};
  const auto load = []() -> Csr<double> { throw ParseError("m.mtx", 3, "bad\nnumber"); };
  EXPECT_EXIT(report(test::one_thread(), kernels, load), testing::ExitedWithCode(0),
              "a=error:m.mtx:3: bad number;b=error:m.mtx:3: bad number;$");
}

TEST_F(Isolated, TheTimeLimitEndsAKernelThatHangsAndThoseAfterIt) {
  const std::vector kernels = {tampered("a", [](auto, auto) { pause(); }), tampered("b", be_right)};
  EXPECT_EXIT(report(test::one_thread(), kernels, test::small_matrix, 0.2),
              testing::ExitedWithCode(0),
              "a=error:the time limit of 0.2 s ran out.*;b=error:the time limit.*;$");
}

TEST_F(Isolated, LackOfMemoryIsAFailureOnlyIfNoKernelHasEnough) {
  const auto greedy = tampered("a", [](auto, auto) { throw OutOfMemoryError("full"); });
  EXPECT_EXIT(report(test::one_thread(), {greedy, tampered("b", be_right)}),
              testing::ExitedWithCode(0), "a=skipped:too large: full;b=ok:;$");
  EXPECT_EXIT(report(test::one_thread(), {greedy}), testing::ExitedWithCode(0),
              "a=error:too large: full;$");
}

/// Gives a real kernel an x at an address that nothing is mapped to.
class WildKernel final : public SpmvKernel<double, Gpu> {
 public:
  explicit WildKernel(const GpuKernelInput<double, int>& input)
      : SpmvKernel(input.host, input.gpu),
        real_(builtin_kernels<double>().front().make(input.host, input.gpu)) {}
  std::size_t bytes() const override { return 0; }

 private:
  void multiply(double alpha, const double* /*x*/, double beta, double* y) const override {
    real_->apply(alpha, {nullptr, static_cast<std::size_t>(cols())}, beta,
                 {y, static_cast<std::size_t>(rows())});
  }
  std::unique_ptr<SpmvKernel<double, Gpu>> real_;
};

TEST_F(Isolated, AnIllegalAddressCostsOnlyItsKernel) {
  const KernelEntry<double> wild{
      "wild", [](const GpuKernelInput<double, int>& input) {
        return std::unique_ptr<SpmvKernel<double, Gpu>>(new WildKernel(input));
      }};
  // Asking for a GPU starts CUDA, so that comes second.
  EXPECT_EXIT(report(measure_machine_in_child({}), {wild, builtin_kernels<double>().front()}),
              testing::ExitedWithCode(0),
              "wild=skipped:no GPU|wild=error:.*illegal memory access.*;[-a-z]+=ok:;$");
  TAMIS_NEEDS_GPU();
}

}  // namespace
}  // namespace tamis::bench
