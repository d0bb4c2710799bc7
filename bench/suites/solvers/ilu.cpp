// Whole solves with ILU(0), from a CSR matrix on the device. cuSPARSE's factors are given to
// Tamis's own method and product, so only the preconditioner differs.
#define DISABLE_CUSPARSE_DEPRECATED  // Its ILU(0) has no successor.

#include <memory>

#include "bench/suites/cusparse_objects.hpp"
#include "bench/suites/operands.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "kernels/sparse/traits.hpp"
#include "tamis/tamis.hpp"

namespace tamis::bench {
namespace {

using Preconditioner = Operator<double, Gpu>;

void check(cusparseStatus_t status) { detail::check(status, "factor or solve"); }

CusparseObject<cusparseDnVecDescr_t> dense_vector(DeviceSpan<const double> x) {
  return create_object(cusparseCreateDnVec, cusparseDestroyDnVec, std::ssize(x),
                       const_cast<double*>(x.data()), CUDA_R_64F);
}

/// One triangle of `values`, on a's pattern.
class CusparseTriangle {
 public:
  CusparseTriangle(DeviceCsrView<double> a, double* values, Triangle triangle, Gpu gpu)
      : matrix_(describe_csr(a, values)) {
    const bool lower = triangle == Triangle::unit_lower;
    auto fill = lower ? CUSPARSE_FILL_MODE_LOWER : CUSPARSE_FILL_MODE_UPPER;
    auto diagonal = lower ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
    check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                    sizeof diagonal));
    const DeviceBuffer<double> b(a.rows, gpu), x(a.rows, gpu);
    std::size_t bytes = 0;
    call(cusparseSpSV_bufferSize, b, x, gpu, &bytes);
    buffer_ = {bytes, gpu};
    call(cusparseSpSV_analysis, b, x, gpu, buffer_.data());
  }

  void solve(DeviceSpan<const double> b, DeviceSpan<double> x, Gpu on) const {
    call(cusparseSpSV_solve, b, x, on);
  }

 private:
  void call(auto function, DeviceSpan<const double> b, DeviceSpan<const double> x, Gpu on,
            auto... last) const {
    const double one = 1;
    check(function(detail::CusparseHandle(on.stream), CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                   matrix_.get(), dense_vector(b).get(), dense_vector(x).get(), CUDA_R_64F,
                   CUSPARSE_SPSV_ALG_DEFAULT, analysis_.get(), last...));
  }

  CusparseObject<cusparseSpMatDescr_t> matrix_;
  CusparseObject<cusparseSpSVDescr_t> analysis_ =
      create_object(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
  DeviceBuffer<std::byte> buffer_;
};

DeviceBuffer<double> cusparse_factors(DeviceCsrView<double> a, Gpu gpu) {
  DeviceBuffer<double> values(a.nnz(), gpu);
  copy(a.values, values, gpu.stream);
  const auto general = create_object(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  const auto info = create_object(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
  const auto call = [&](auto function, auto... last) {
    check(function(detail::CusparseHandle(gpu.stream), a.rows, a.nnz(), general.get(),
                   values.data(), a.row_offsets.data(), a.columns.data(), info.get(), last...));
  };
  int bytes = 0;
  call(cusparseDcsrilu02_bufferSize, &bytes);
  DeviceBuffer<std::byte> buffer(bytes, gpu);
  call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.data());
  call(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.data());
  gpu.stream.synchronize();
  return values;
}

Preconditioner cusparse_ilu(DeviceCsrView<double> a, Gpu gpu) {
  struct Factors {
    Factors(DeviceCsrView<double> a, Gpu gpu)
        : values(cusparse_factors(a, gpu)),
          between(a.rows, gpu),
          lower(a, values.data(), Triangle::unit_lower, gpu),
          upper(a, values.data(), Triangle::upper, gpu) {}
    DeviceBuffer<double> values, between;
    CusparseTriangle lower, upper;
  };
  return {a.rows, gpu, [factors = std::make_shared<Factors>(a, gpu)](auto r, auto z, Gpu on) {
            factors->lower.solve(r, factors->between, on);
            factors->upper.solve(factors->between, z, on);
          }};
}

double milliseconds(Gpu gpu, const Work& work) { return 1e-3 * wall_us(work, gpu.stream); }

using Maker = std::function<Preconditioner(DeviceCsrView<double>, Gpu)>;

/// The first run loads kernels and fills the pool, and stops after a few iterations. Without
/// `solves`, so does the second.
double time_solve(const DeviceCsr<double>& a, const Maker& make, bool solves, State& state) {
  const Gpu gpu;
  const auto b = to_device(sawtooth(a.rows), gpu);
  DeviceBuffer<double> x(b.size(), gpu);
  const bool symmetric = detail::traits_of(a.view(), 0, gpu).is_hermitian();
  for (const bool counts : {false, true}) {
    std::optional<SpmvPlan<double, Gpu>> plan;
    std::optional<Solver<double, Gpu>> solver;
    Preconditioner m;
    state.counters["setup_ms"] = milliseconds(gpu, [&] {
      m = make(a.view(), gpu);
      solver.emplace(plan.emplace(a, gpu), symmetric ? Method{Cg{}} : Bicgstab{}, m);
    });
    state.counters["apply_ms"] = milliseconds(gpu, [&] { m.apply(b, x, gpu); });
    if (m.update) state.counters["update_ms"] = milliseconds(gpu, [&] { m.update(a.values); });
    fill_zero(x, gpu.stream);
    SolveResult result;
    state.counters["solve_ms"] = milliseconds(gpu, [&] {
      result = solver->solve(b, x, {.max_iterations = counts && solves ? 100'000 : 2});
    });
    state.counters["iterations_run"] = static_cast<double>(result.iterations);
    if (counts && solves && !result.converged()) throw Error(result.message());
  }
  return 1000 * (state.counters["setup_ms"] + state.counters["solve_ms"]);
}

}  // namespace

void add_gpu_ilu(const Case& matrix) {
  const auto add = [&](const char* name, const Maker& make, bool solves = true) {
    add_benchmark(matrix.name + "/" + name, [=](State& state) {
      const auto& a =
          fixture(matrix.source_text(), [&] { return to_device(load<double>(matrix)); });
      return time_solve(a, make, solves, state);
    });
  };
  add("tamis", [](auto a, Gpu gpu) { return ilu(a, gpu); });
  add("cusparse", cusparse_ilu);
  // cuSPARSE's own factors, so this compares the triangular solves alone.
  add(
      "tamis-in-given-order", [](auto a, Gpu gpu) { return ilu(a, gpu, {.keep_order = true}); },
      false);
}

}  // namespace tamis::bench
