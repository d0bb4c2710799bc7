// Times what only C++ and C offer, on positive definite matrices. bench/suites/python/sweep
// runs this and sets other libraries' times beside its rows, by their names.
#include <utility>

#include "bench/suites/operations/trial.hpp"
#include "kernels/backend/array.hpp"
#include "tamis/tamis.hpp"

namespace tamis::bench {
namespace {

/// Visits 0 to `count` - 1 in long strides. The sweep makes the same order.
std::vector<int> scrambled(std::int64_t count) {
  constexpr std::int64_t stride = 2'147'483'647;  // A prime
  std::vector<int> order(count);
  for (std::int64_t i = 0; i < count; ++i) order[i] = static_cast<int>(i * stride % count);
  return order;
}

template <class T>
std::vector<T> picked(const std::vector<T>& elements, const std::vector<int>& order) {
  std::vector<T> result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = elements[order[i]];
  return result;
}

template <class Where>
class Rows {
 public:
  explicit Rows(Csr<double> a) : trial{std::move(a), std::is_same_v<Where, Gpu>} {}

  const Trial trial;

  double upload(State&) {
    return checked([&] { return there(trial.a); }, a_x_);
  }
  double download(State&) {
    return checked([&] { return here(a_); }, a_x_);
  }
  double to_coo(State&) {
    require_close(times(to_csr(tamis::to_coo(trial.a)), trial.x), a_x_);
    return trial.least_us([&] { tamis::to_coo(trial.a); });
  }
  double from_coo(State&) {
    return checked([coo = tamis::to_coo(trial.a)] { return to_csr(coo); }, a_x_);
  }
  double to_sliced_ell(State&) {
    const auto convert = [&] { return tamis::to_sliced_ell(trial.a, {.sort_window = 1024}, 100); };
    require_close(times(to_csr(convert()), trial.x), a_x_);
    return trial.least_us(convert);
  }

  double assemble(State&) {
    return checked([coo = halves()] { return tamis::assemble(coo, Where{}); }, a_x_);
  }
  double assemble_again(State&) {
    const auto coo = halves();
    auto matrix = tamis::assemble(coo, Where{});
    const double us = trial.least_us([&] { matrix.update_values(coo.values); });
    require_close(times(here(matrix), trial.x), a_x_);
    return us;
  }

  /// Of the matrix with its rows scaled, so that it isn't its own transpose.
  double transpose(State&) {
    const auto scaled = tamis::scale(a_, x_, {}, Where{});
    return checked([&] { return tamis::transpose(scaled, Where{}); },
                   times(trial.a, by_x(trial.x)));
  }
  double permute(State&) {
    const std::vector<int> order = scrambled(trial.a.rows);
    Vector x(order.size());
    for (std::size_t i = 0; i < x.size(); ++i) x[order[i]] = trial.x[i];
    return checked([&, own = there(order)] { return tamis::permute(a_, own, own, Where{}); },
                   picked(times(trial.a, x), order));
  }
  double add(State&) {
    return checked([&, b = there(trial.a)] { return tamis::add(0.5, a_, 0.5, b, Where{}); }, a_x_);
  }
  double add_scrambled(State&) {
    const auto order = there(scrambled(trial.a.rows));
    const auto b = tamis::permute(a_, order, order, Where{});
    Vector expected = times(here(b), trial.x);
    std::ranges::transform(expected, a_x_, expected.begin(), std::plus{});
    return checked([&] { return tamis::add(1, a_, 1, b, Where{}); }, expected);
  }
  double scale(State&) {
    return checked([&] { return tamis::scale(a_, x_, {}, Where{}); }, by_x(a_x_));
  }
  double diagonal(State&) {
    Vector expected(trial.a.rows);
    SpmvPlan(trial.a, Cpu{}, {.expected_products = 1}).diagonal(expected);
    require_close(here(tamis::diagonal(a_, Where{})), expected);
    return trial.least_us([&] { tamis::diagonal(a_, Where{}); });
  }

  double triangular_plan_and_solve(State&) {
    return lower_solve_us(
        [&](auto& y) { TriangularPlan(a_, Triangle::lower, Where{}).solve(x_, y); });
  }
  double triangular_solve(State& state) {
    const TriangularPlan plan(a_, Triangle::lower, Where{});
    const double us = lower_solve_us([&](auto& y) { plan.solve(x_, y); });
    state.counters["Eigen"] = eigen_lower_us_;
    return us;
  }

  /// A plan that was made for one vector.
  double many_vectors(State&) {
    constexpr int count = 32;
    const std::int64_t rows = trial.a.rows;
    const std::int64_t cols = trial.a.cols;
    Vector block(cols * count);
    for (std::int64_t i = 0; i < cols; ++i) block[i * count + count - 1] = trial.x[i];
    const auto x = there(block);
    auto y = detail::new_buffer<double>(rows * count, Where{});
    const SpmvPlan plan(a_, Where{});
    const double us = trial.least_us([&] {
      plan.apply(1, {x, cols, count, Order::row_major}, 0, {y, rows, count, Order::row_major});
    });
    std::vector<int> last(rows);
    for (int i = 0; i < rows; ++i) last[i] = i * count + count - 1;
    require_close(picked(here(y), last), a_x_);
    return us;
  }

  double eigen_cg(State& state) { return bench::eigen_cg(trial, state); }
  double eigen_bicgstab(State& state) { return bench::eigen_bicgstab(trial, state); }

 private:
  static auto there(const auto& host) { return placed(host, Where{}); }
  static auto here(const auto& held) {
    if constexpr (requires { to_host(held, Stream{}); }) {
      return to_host(held, Stream{});
    } else if constexpr (requires { held.row_offsets; }) {
      return Csr<double>(held);
    } else {
      return held;
    }
  }

  /// The time to make a matrix, whose product with x must be `expected`.
  double checked(const auto& make, const Vector& expected) const {
    require_close(times(here(make()), trial.x), expected);
    return trial.least_us([&] { make(); });
  }

  Vector by_x(Vector elements) const {
    std::ranges::transform(elements, trial.x, elements.begin(), std::multiplies{});
    return elements;
  }

  /// Each entry as two triplets of half its value: one in the order of rows, and one of columns.
  Coo<double, int, Where> halves() const {
    auto coo = tamis::to_coo(trial.a);
    const auto rows = coo.row_indices;
    coo.row_indices.insert(coo.row_indices.end(), coo.columns.begin(), coo.columns.end());
    coo.columns.insert(coo.columns.end(), rows.begin(), rows.end());
    coo.values.insert(coo.values.end(), trial.a.values.begin(), trial.a.values.end());
    for (double& value : coo.values) value /= 2;
    auto row_indices = there(coo.row_indices);
    auto columns = there(coo.columns);
    return {coo.rows, coo.cols, std::move(row_indices), std::move(columns), there(coo.values)};
  }

  double lower_solve_us(const auto& solve) {
    if (lower_solution_.empty()) eigen_lower_us_ = eigen_lower_solve_us(trial, lower_solution_);
    auto y = there(trial.x);
    const double us = trial.least_us([&] { solve(y); });
    require_close(here(y), lower_solution_);
    return us;
  }

  const Vector a_x_ = times(trial.a, trial.x);
  const Csr<double, int, Where> a_ = there(trial.a);
  const BufferOn<double, Where> x_ = there(trial.x);
  Vector lower_solution_;
  double eigen_lower_us_ = 0;
};

template <class Where>
void add_rows(const Case& matrix) {
  using All = Rows<Where>;
  const auto add = [&](const std::string& name, double (All::*measure)(State&)) {
    add_row(matrix, name, measure);
  };
  add_c_rows<Where>(matrix);
  if constexpr (std::is_same_v<Where, Gpu>) {
    add("to_device", &All::upload);
    add("to_host", &All::download);
  } else {
    add("to_coo", &All::to_coo);
    add("to_csr", &All::from_coo);
    add("to_sliced_ell", &All::to_sliced_ell);
  }
  add("assemble", &All::assemble);
  add("assemble, new values", &All::assemble_again);
  add("transpose", &All::transpose);
  add("permute", &All::permute);
  add("add", &All::add);
  add("add, two patterns", &All::add_scrambled);
  add("scale", &All::scale);
  add("diagonal", &All::diagonal);
  add("triangular plan and solve", &All::triangular_plan_and_solve);
  add("triangular solve", &All::triangular_solve);
  add("32 vectors, planned for one", &All::many_vectors);
  if (std::is_same_v<Where, Gpu> != gpu_available()) return;
  add("ConjugateGradient", &All::eigen_cg);
  add("BiCGSTAB", &All::eigen_bicgstab);
}

void run(Arguments arguments) {
  const std::string side = arguments.size() < 2 ? "" : arguments.front();
  if (side != "cpu" && side != "gpu")
    throw ArgumentError("Usage: bench_operations cpu|gpu POSITIVE_DEFINITE_MATRIX...");
  for (const Case& matrix : make_cases(std::span(arguments).subspan(1), GeneratedValues::natural))
    side == "gpu" ? add_rows<Gpu>(matrix) : add_rows<Cpu>(matrix);
  run_benchmarks();
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) { return tamis::bench::run_program(argc, argv, tamis::bench::run); }
