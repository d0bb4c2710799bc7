#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "bench/harness/reference.hpp"
#include "bench/harness/timing/timer.hpp"
#include "tamis/generators.hpp"
#include "tests/bench/kernels.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::bench {
namespace {

using test::be_right;
using test::one_thread;
using test::small_matrix;
using test::tampered;
using testing::HasSubstr;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double epsilon = std::numeric_limits<double>::epsilon();

Measurement measure_one(const KernelEntry<double>& kernel, const Csr<double>& a = small_matrix()) {
  return measure("a", a.view(), {kernel}, one_thread()).measurements.at(0);
}

TEST(Reference, AcceptsUpToTheRowsBoundAndNoMore) {
  const Csr<double> a{1, 1, {0, 1}, {0}, {1}};
  const Reference<double> reference(a.view());
  const double x = reference.x()[0];
  const auto off_by = [&](double epsilons) {
    return reference.check(std::vector{x * (1 + epsilons * epsilon)});
  };
  EXPECT_EQ(off_by(0).error, 0);
  EXPECT_EQ(off_by(4).fault, "");
  EXPECT_NEAR(off_by(4).error, 4 * epsilon, epsilon);
  EXPECT_THAT(off_by(6).fault, HasSubstr("y[0]"));
  EXPECT_THAT(off_by(-6).fault, HasSubstr("y[0]"));
}

TEST(Reference, HasMorePrecisionThanTheKernels) {
  const Csr<double> a{1, 1, {0, 3}, {0, 0, 0}, {1, 0x1p-56, -1}};
  EXPECT_NEAR(Reference<double>(a.view()).check(std::vector{0.0}).error, 0x1p-57, 0x1p-62);
}

TEST(Reference, WantsInfAndNanExactlyWhereTheMatrixPutsThem) {
  const Csr<double> a{4, 1, {0, 1, 2, 4, 5}, {0, 0, 0, 0, 0}, {inf, nan, inf, -inf, 1}};
  const Reference<double> reference(a.view());
  const double x = reference.x()[0];
  const auto passes = [&](const std::vector<double>& y) {
    return reference.check(y).fault.empty();
  };
  EXPECT_TRUE(passes({inf * x, nan, nan, x}));
  EXPECT_FALSE(passes({-inf * x, nan, nan, x}));
  EXPECT_FALSE(passes({nan, nan, nan, x}));
  EXPECT_FALSE(passes({inf * x, 0, nan, x}));
  EXPECT_FALSE(passes({inf * x, nan, inf, x}));
  EXPECT_FALSE(passes({inf * x, nan, nan, nan}));
}

TEST(Reference, RefusesItsPoisonInEveryKindOfRow) {
  constexpr double big = std::numeric_limits<double>::max();
  const Csr<double> a{
      5, 1, {0, 1, 2, 2, 3, 7}, {0, 0, 0, 0, 0, 0, 0}, {inf, nan, 1, big, big, -big, -big}};
  const Reference<double> reference(a.view());
  std::vector<double> y(5);
  reference.poison(y);
  EXPECT_THAT(reference.check(y).fault, HasSubstr("wrong rows: 5 of 5"));
}

TEST(Measure, GivesARightKernelItsFigures) {
  const Result result =
      measure("a", small_matrix().view(), {tampered("k", be_right)}, one_thread());
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.matrix.nnz, 5);
  EXPECT_EQ(result.matrix.csr_bytes, 4 * 4 + 5 * 12U);
  const Measurement& m = result.measurements.at(0);
  EXPECT_EQ(m.status, Status::ok);
  EXPECT_EQ(m.bytes, 1234U);
  EXPECT_EQ(m.idle_bytes, 34U);
  EXPECT_GT(m.median_us, 0);
  EXPECT_GT(m.cold_us, 0);
  EXPECT_LE(m.setup_us, m.first_setup_us);
  EXPECT_LE(m.error, 7 * epsilon);
}

TEST(Measure, GivesAWrongKernelNoTime) {
  using In = std::span<const double>;
  using Out = std::span<double>;
  int calls = 0;
  const std::vector kernels = {tampered("single precision",
                                        [](In right, Out y) {
                                          for (std::size_t i = 0; i < y.size(); ++i)
                                            y[i] = static_cast<float>(right[i]);
                                        }),
                               tampered("leaves an empty row",
                                        [](In right, Out y) {
                                          y[0] = right[0];
                                          y[2] = right[2];
                                        }),
                               tampered("reads y",
                                        [](In right, Out y) {
                                          for (std::size_t i = 0; i < y.size(); ++i)
                                            y[i] = right[i] + 0 * y[i];
                                        }),
                               tampered("stops working", [&](In right, Out y) {
                                 if (++calls < 4) be_right(right, y);
                               })};
  const Result result = measure("a", small_matrix().view(), kernels, one_thread());
  EXPECT_FALSE(result.passed());
  ASSERT_EQ(result.measurements.size(), kernels.size());
  for (const Measurement& m : result.measurements) {
    EXPECT_EQ(m.status, Status::wrong) << m.kernel;
    EXPECT_THAT(m.reason, HasSubstr("should be"));
    EXPECT_TRUE(std::isnan(m.median_us));
  }
}

TEST(Measure, TellsARefusalFromAFailure) {
  const auto throwing = [](const auto& error) {
    return measure_one({"k", [=](CsrView<double>, Cpu) -> std::unique_ptr<SpmvKernel<double, Cpu>> {
                          throw error;
                        }});
  };
  EXPECT_EQ(throwing(UnsuitableFormatError("too ragged")).status, Status::skipped);
  EXPECT_EQ(throwing(UnsuitableFormatError("too ragged")).reason, "too ragged");
  EXPECT_EQ(throwing(OutOfMemoryError("full")).status, Status::skipped);
  EXPECT_EQ(throwing(std::logic_error("bug")).status, Status::error);
}

TEST(Measure, SkipsGpuKernelsWhereThereIsNoGpu) {
  const Measurement m = measure_one({"k", KernelEntry<double>::MakeGpu{}});
  EXPECT_EQ(m.status, Status::skipped);
  EXPECT_EQ(m.reason, "no GPU: none here");
}

TEST(Measure, TakesEmptyMatricesAndRefusesMalformedOnes) {
  EXPECT_EQ(measure_one(eigen_kernel<double>(), {}).status, Status::ok);
  EXPECT_EQ(measure_one(eigen_kernel<double>(), {3, 0, {}}).status, Status::ok);
  EXPECT_THROW(measure_one(eigen_kernel<double>(), {1, 1, {0, 1}, {1}, {1}}), ArgumentError);
}

TEST(Timing, IsTheMedianAndTheInterquartileRange) {
  EXPECT_EQ(summarize({9, 1000, 10, 11, 1}).median_us, 10);
  EXPECT_DOUBLE_EQ(summarize({9, 1000, 10, 11, 1}).spread, 0.2);
  EXPECT_EQ(summarize({4, 2}).median_us, 3);
}

TEST(Timing, KeepsToItsBudgetWhenAProductIsSlow) {
  struct SteadyTimer : Timer {
    double call_us = 0;
    double spent_us = 0;
    std::vector<double> sample(const Work&, int calls, int samples, const Work&) override {
      spent_us += call_us * calls * samples;
      return std::vector<double>(samples, call_us);
    }
    void evict() override {}
    double copy_gb_s() override { return 0; }
  };
  for (const double call_us : {0.0, 3.0, 250.0, 20e3, 100e3}) {
    SteadyTimer timer;
    timer.call_us = call_us;
    EXPECT_EQ(time_warm(timer, {}, call_us).median_us, call_us);
    EXPECT_EQ(time_cold(timer, {}, call_us).median_us, call_us);
    EXPECT_LE(timer.spent_us, call_us < 1e3 ? 25e3 : 400e3);
  }
}

TEST(MeasureOnGpu, TimesEveryKernelThatSuits) {
  TAMIS_NEEDS_GPU();
  const Machine machine = measure_machine();
  EXPECT_GT(machine.gpu_copy_gb_s, 0);
  for (const Csr<double>& a : {generate<double>("gen:fem3:6"), Csr<double>{}}) {
    const Result result = measure("a", a.view(), all_kernels<double>(), machine);
    EXPECT_TRUE(result.passed()) << format_result(result);
    EXPECT_GT(result.matrix.upload_us, 0);
    EXPECT_EQ(result.measurements.at(0).status, Status::ok);
    EXPECT_TRUE(result.measurements.at(0).on_gpu);
  }
}

TEST(MeasureOnGpu, RefusesAKernelThatIgnoresItsStream) {
  TAMIS_NEEDS_GPU();
  const OwnedStream elsewhere;
  const KernelEntry<double> stray{"stray", [&](const GpuKernelInput<double, int>& input) {
                                    return builtin_kernels<double>().front().make(input.host,
                                                                                  Gpu{elsewhere});
                                  }};
  EXPECT_FALSE(measure("a", small_matrix().view(), {stray}).passed());
}

}  // namespace
}  // namespace tamis::bench
