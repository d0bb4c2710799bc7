// Times what a plan's options add: several vectors against cusparseSpMM's best algorithm, a value
// update, and the fused dot. Usage: bench_plan_options [MATRIX...], or the large suite.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>

#include "bench/harness/summary/figures.hpp"
#include "bench/suites/cases.hpp"
#include "bench/suites/fill_repeating.hpp"
#include "bench/suites/plan_options/spmm.hpp"
#include "bench/suites/program.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/tamis.hpp"

namespace tamis::bench {
namespace {

template <class T>
class Trial {
 public:
  explicit Trial(Csr<T> host) : host_(std::move(host)), matrix_(to_device(host_, gpu_)) {
    for (std::size_t i = 0; i < pattern_.size(); ++i) pattern_[i] = T(i * 7919 % 1009) - T{504.5};
  }

  double multiply(int vectors, Order order, State& state) {
    allocate(vectors, order);
    const SpmvPlan plan(matrix_.view(), gpu_, {.vectors = vectors});
    const double ours = checked_us("Tamis", [&] { plan.apply(1, x_, 0, y_); });
    double best = HUGE_VAL;
    for_each_cusparse_spmm<T>(matrix_.view(), x_, y_, gpu_,
                              [&](const char* name, const Work& work) {
                                // In the order that doesn't suit them, some take a hundred times as
                                // long as the best.
                                if (timer_->sample(work, 1, 1, {}).front() > 2 * best + 100) return;
                                const double theirs = checked_us(name, work);
                                if (theirs < best) state.SetLabel(name);
                                best = std::min(best, theirs);
                              });
    if (std::isinf(best)) throw Error("no algorithm of cuSPARSE's worked");
    state.counters = {{"cusparse_us", best}, {"speed_up", best / ours}};
    return ours;
  }

  /// The plain product, with an update and a product with a dot as multiples of it.
  double update_and_dot(State& state) {
    allocate(1, Order::column_major);
    SpmvPlan plan(matrix_.view(), gpu_, {.changing_values = true});
    const auto w = to_device(std::vector<T>(host_.rows), gpu_);
    DeviceBuffer<T> dot(1, gpu_);
    const double product = checked_us("Tamis", [&] { plan.apply(x_.elements, y_.elements); });
    state.counters = {
        {"update", us([&] { plan.update_values(matrix_.values); }) / product},
        {"with_dot", us([&] { plan.apply_dot(x_.elements, y_.elements, w, dot); }) / product}};
    return product;
  }

 private:
  void allocate(int vectors, Order order) {
    x_memory_ = DeviceBuffer<T>(host_.cols * vectors, gpu_);
    y_memory_ = DeviceBuffer<T>(host_.rows * vectors, gpu_);
    fill_repeating(x_memory_.span(), pattern_, gpu_.stream);
    x_ = {x_memory_, host_.cols, vectors, order};
    y_ = {y_memory_, host_.rows, vectors, order};
  }

  double us(const Work& work) { return median_us(*timer_, work, 2, 5); }

  /// Checks 256 spread elements of a cleared Y, from every vector, before timing.
  double checked_us(const char* who, const Work& work) {
    fill_zero(y_.elements, gpu_.stream);
    work();
    for (int sample = 0; sample < 256 && host_.rows > 0; ++sample) {
      const std::int64_t row = (host_.rows - 1) * sample / 255;
      const std::int64_t v = sample % y_.vectors;
      long double exact = 0;
      long double size = 0;
      for (int i = host_.row_offsets[row]; i < host_.row_offsets[row + 1]; ++i) {
        const std::int64_t at = host_.columns[i] * x_.element_stride() + v * x_.vector_stride();
        const long double element = pattern_[at % pattern_.size()];
        exact += host_.values[i] * element;
        size += std::abs(host_.values[i] * element);
      }
      const std::int64_t at = row * y_.element_stride() + v * y_.vector_stride();
      const T found = to_host(y_.elements.subspan(at, 1), gpu_.stream).front();
      const int length = host_.row_offsets[row + 1] - host_.row_offsets[row];
      using Limits = std::numeric_limits<T>;  // Atomic additions flush subnormal floats to zero.
      if (!(std::abs(found - exact) <= (length + 4) * (size * Limits::epsilon() + Limits::min()))) {
        throw Error(fmt::format("{} is wrong in row {} of vector {}", who, row, v));
      }
    }
    return us(work);
  }

  OwnedStream stream_;
  Gpu gpu_{stream_};
  std::unique_ptr<Timer> timer_ = make_timer(gpu_);
  Csr<T> host_;
  DeviceCsr<T> matrix_;
  std::array<T, 1009> pattern_;  ///< X repeats it
  DeviceBuffer<T> x_memory_, y_memory_;
  MultiVectorView<const T, Gpu> x_;
  MultiVectorView<T, Gpu> y_;
};

template <class T>
void add(const Case& matrix, const char* type, std::map<std::string, Ratios>& speed_ups) {
  const auto trial = [=]() -> auto& {
    return fixture(matrix.source_text(), [&] { return Trial(load<T>(matrix)); });
  };
  for (const auto& [vectors, order] : {std::pair(8, Order::column_major),
                                       {8, Order::row_major},
                                       {32, Order::row_major},
                                       {128, Order::row_major}}) {
    const std::string kind =
        fmt::format("{}/{}/{}-major", type, vectors, order == Order::row_major ? "row" : "column");
    add_benchmark(matrix.name + "/" + kind, [=, &speed_ups](State& state) {
      const double us = trial().multiply(vectors, order, state);
      speed_ups[kind].add(state.counters["speed_up"]);
      return us;
    });
  }
  add_benchmark(fmt::format("{}/{}/changing-values", matrix.name, type),
                [=](State& state) { return trial().update_and_dot(state); });
}

void run(const Arguments& matrices) {
  constexpr auto values = GeneratedValues::distinct;
  std::map<std::string, Ratios> speed_ups;
  for (const Case& matrix :
       matrices.empty() ? suite_cases("large", values) : make_cases(matrices, values)) {
    add<double>(matrix, "f64", speed_ups);
    add<float>(matrix, "f32", speed_ups);
  }
  benchmark::AddCustomContext("gpu", device_info().name + ", cuSPARSE " + cusparse_version());
  run_benchmarks();
  for (const auto& [kind, ratios] : speed_ups) {
    fmt::print(stderr, "{}: {:.2f}x in geometric mean, least {:.2f}x\n", kind,
               ratios.geometric_mean(), ratios.minimum());
  }
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) { return tamis::bench::run_program(argc, argv, tamis::bench::run); }
