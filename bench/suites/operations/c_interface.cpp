// The C interface beside the C++ that it wraps. Both start from arrays that are in place, so C's
// plan and solve include the checked copy that makes a tamis_matrix.
#include <memory>

#include "bench/suites/operations/trial.hpp"
#include "kernels/backend/array.hpp"
#include "tamis/solve.hpp"
#include "tamis/spmv.hpp"
#include "tamis/tamis.h"

namespace tamis::bench {
namespace {

void check(tamis_status status) {
  if (status != TAMIS_OK) throw Error(tamis_message());
}

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

template <class Where>
class Calls {
 public:
  explicit Calls(Csr<double> a) : trial_{std::move(a), detail::is_gpu<Where>} {}

  double plan(State& state) {
    multiply(*new_plan());
    require_close(result(), b_on_host_);
    state.counters["C++"] = trial_.least_us([&] { const SpmvPlan plan(a_, Where{}); });
    return trial_.least_us([&] { new_plan(); });
  }

  double product(State& state) {
    const SpmvPlan in_cpp(a_, Where{});
    state.counters["C++"] = trial_.least_us([&] { in_cpp.apply(x_, out_); });
    clear_result();
    const double us = trial_.least_us([&, plan = std::shared_ptr(new_plan())] { multiply(*plan); });
    require_close(result(), b_on_host_);
    return us;
  }

  double solve(State& state) {
    const auto from_zero_us = [&](const auto& solve_into_result) {
      const double us = trial_.least_us([&] {
        clear_result();
        solve_into_result();
      });
      require_close(times(trial_.a, result()), b_on_host_, 1e-5);
      return us;
    };
    state.counters["C++"] = from_zero_us([&] { tamis::solve(a_, b_, out_, Where{}); });
    return from_zero_us([&] {
      check(tamis_solve(new_matrix().get(), side, b_.data(), out_.data(), side, nullptr, nullptr,
                        nullptr));
    });
  }

 private:
  static constexpr tamis_side side = detail::is_gpu<Where> ? TAMIS_GPU : TAMIS_CPU;

  Owned<tamis_matrix> new_matrix() const {
    tamis_matrix* matrix = nullptr;
    check(tamis_matrix_from_csr(a_.rows, a_.cols, a_.nnz(), a_.row_offsets.data(),
                                a_.columns.data(), TAMIS_INT32, TAMIS_ZERO_BASED, a_.values.data(),
                                TAMIS_FLOAT64, side, nullptr, &matrix));
    return {matrix, tamis_matrix_destroy};
  }
  Owned<tamis_plan> new_plan() const {
    tamis_plan* plan = nullptr;
    check(tamis_plan_create(new_matrix().get(), side, nullptr, nullptr, &plan));
    return {plan, tamis_plan_destroy};
  }
  void multiply(tamis_plan& plan) {
    check(tamis_plan_apply(&plan, x_.data(), out_.data(), side, nullptr));
  }

  void clear_result() { detail::clear(out_.data(), out_.size(), Where{}); }
  Vector result() const { return detail::host_copy(out_.data(), out_.size(), Where{}); }

  const Trial trial_;
  const Vector b_on_host_ = times(trial_.a, trial_.x);
  const Csr<double, int, Where> a_ = placed(trial_.a, Where{});
  const BufferOn<double, Where> x_ = placed(trial_.x, Where{});
  const BufferOn<double, Where> b_ = placed(b_on_host_, Where{});
  BufferOn<double, Where> out_ = placed(Vector(trial_.a.rows), Where{});
};

}  // namespace

template <class Where>
void add_c_rows(const Case& matrix) {
  add_row(matrix, "C plan", &Calls<Where>::plan);
  add_row(matrix, "C product", &Calls<Where>::product);
  add_row(matrix, "C solve", &Calls<Where>::solve);
}

template void add_c_rows<Cpu>(const Case&);
template void add_c_rows<Gpu>(const Case&);

}  // namespace tamis::bench
