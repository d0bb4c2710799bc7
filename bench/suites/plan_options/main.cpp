// Times what a plan's options add, in double precision: eight vectors against cusparseSpMM, a value
// update, and the fused dot. Usage: bench_plan_options [GENERATOR_SPEC...], or the large suite.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "bench/harness/summary/figures.hpp"
#include "bench/suites/plan_options/spmm.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/tamis.hpp"

namespace tamis::bench {
namespace {

constexpr int vectors = PlanOptions::max_vectors;

class Trial {
 public:
  Trial(const GeneratorSpec& spec, Gpu gpu, Timer& timer)
      : gpu_(gpu),
        timer_(timer),
        host_(generate<double>(spec)),
        matrix_(to_device(host_, gpu)),
        host_x_(host_.cols * vectors),
        y_(host_.rows * vectors, gpu) {
    for (std::size_t i = 0; i < host_x_.size(); ++i)
      host_x_[i] = static_cast<double>(i * 7919 % 1009) - 504.5;
    x_ = to_device(host_x_, gpu);
  }

  double ours(Order order) {
    const SpmvPlan plan(matrix_.view(), gpu_, {.vectors = vectors});
    return checked_us(order, [&] { plan.apply(1, x(order), 0, y(order)); });
  }

  std::pair<double, std::string> best_of_cusparse(Order order) {
    std::pair<double, std::string> best{HUGE_VAL, "none"};
    for_each_cusparse_spmm(matrix_.view(), x(order), y(order), gpu_,
                           [&](const std::string& name, const Work& work) {
                             best = std::min(best, {checked_us(order, work), name});
                           });
    return best;
  }

  // An update and a product with a dot, each as a multiple of the plain product.
  std::pair<double, double> update_and_dot() {
    SpmvPlan plan(matrix_.view(), gpu_, {.changing_values = true});
    const auto one_x = x_.span().subspan(0, host_.cols);
    const auto part_of_y = [&](int i, std::size_t size) {
      return y_.span().subspan(i * host_.rows, size);
    };
    const double product = us([&] { plan.apply(one_x, part_of_y(0, host_.rows)); });
    return {us([&] { plan.update_values(matrix_.values); }) / product,
            us([&] {
              plan.apply_dot(one_x, part_of_y(0, host_.rows), part_of_y(1, host_.rows),
                             part_of_y(2, 1));
            }) / product};
  }

 private:
  MultiVectorView<const double, Gpu> x(Order order) const {
    return {x_, host_.cols, vectors, order};
  }
  MultiVectorView<double, Gpu> y(Order order) { return {y_, host_.rows, vectors, order}; }

  double us(const Work& work) { return summarize(timer_.sample(work, 2, 5, {})).median_us; }

  // Checks 64 spread elements of a cleared Y before timing.
  double checked_us(Order order, const Work& work) {
    fill_zero(y_.span(), gpu_.stream);
    work();
    for (int sample = 0; sample < 64; ++sample) {
      const std::int64_t row = (host_.rows - 1) * sample / 63;
      const int v = sample % vectors;
      long double exact = 0;
      long double size = 0;
      for (int i = host_.row_offsets[row]; i < host_.row_offsets[row + 1]; ++i) {
        const long double element =
            host_x_[host_.columns[i] * x(order).element_stride() + v * x(order).vector_stride()];
        exact += host_.values[i] * element;
        size += std::abs(host_.values[i] * element);
      }
      const std::int64_t at = row * y(order).element_stride() + v * y(order).vector_stride();
      const double found = to_host(y_.span().subspan(at, 1), gpu_.stream).front();
      const int length = host_.row_offsets[row + 1] - host_.row_offsets[row];
      if (!(std::abs(found - exact) <=
            (length + 4) * size * std::numeric_limits<double>::epsilon())) {
        throw std::runtime_error(fmt::format("row {} of vector {} is wrong", row, v));
      }
    }
    return us(work);
  }

  Gpu gpu_;
  Timer& timer_;
  Csr<double> host_;
  DeviceCsr<double> matrix_;
  std::vector<double> host_x_;
  DeviceBuffer<double> x_;
  DeviceBuffer<double> y_;
};

void run(const std::vector<SuiteMatrix>& suite) {
  const OwnedStream stream;
  const Gpu gpu{stream.get()};
  const auto timer = make_timer(gpu);
  fmt::print("{}, cuSPARSE {}. Eight vectors in us: Tamis, cuSPARSE's best, speed-up.\n",
             device_info().name, cusparse_version());
  fmt::print("{:12} {:34} {:34} update, in products  with a dot\n", "matrix", "row-major",
             "column-major");
  Ratios row_major;
  Ratios column_major;
  Ratios either;
  for (const auto& [name, spec] : suite) {
    Trial trial(spec, gpu, *timer);
    fmt::print("{:12}", name);
    const auto compare = [&](Order order) {
      const double ours = trial.ours(order);
      const auto [theirs, path] = trial.best_of_cusparse(order);
      fmt::print(" {:6.0f} {:6.0f} {:9} {:5.2f}x    ", ours, theirs, path, theirs / ours);
      return std::pair(ours, theirs);
    };
    const auto [our_rows, their_rows] = compare(Order::row_major);
    const auto [our_columns, their_columns] = compare(Order::column_major);
    row_major.add(their_rows / our_rows);
    column_major.add(their_columns / our_columns);
    either.add(std::min(their_rows, their_columns) / std::min(our_rows, our_columns));
    const auto [update, dot] = trial.update_and_dot();
    fmt::print(" {:6.2f} {:20.2f}\n", update, dot);
  }
  fmt::print(
      "Geometric mean: {:.2f}x row-major, {:.2f}x column-major, {:.2f}x each in its better order\n",
      row_major.geometric_mean(), column_major.geometric_mean(), either.geometric_mean());
}

}  // namespace
}  // namespace tamis::bench

int main(int count, char** arguments) try {
  using namespace tamis;
  std::vector<SuiteMatrix> suite;
  for (const char* text : std::span(arguments, count).subspan(1)) {
    suite.push_back({text, parse_generator_spec(text, GeneratedValues::distinct)});
  }
  bench::run(suite.empty() ? large_suite() : suite);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputc('\n', stderr);
  return 1;
}
