// The public face of the CPU plan: it checks arguments, and leaves the work to PackedMatrix.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <new>

#include "kernels/sparse/reorder.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/packed_matrix.hpp"
#include "tamis/error.hpp"
#include "tamis/spmv_cpu.hpp"

namespace tamis {
namespace {

void require_supported(std::int64_t cols, Cpu cpu) {
  detail::thread_count(cpu);
  if (constexpr auto limit = std::numeric_limits<std::int32_t>::max(); cols > limit) {
    throw ArgumentError(
        fmt::format("the matrix has {} columns, but a plan takes at most {}", cols, limit));
  }
}

/// Packs the transpose, and returns where each of its entries came from.
template <Scalar T, Index I>
auto pack_transposed(detail::cpu::PackedMatrix& packed, CsrView<T, I> matrix, Cpu cpu,
                     const PlanOptions& options) {
  using namespace detail;
  auto turned = transposed(pattern_of(matrix), cpu);
  HostBuffer<T> values(matrix.nnz(), cpu);
  turned.template gather<DeviceScalar<T>>(
      {device_pointer(matrix.values.data()), options.operation == Operation::adjoint},
      device_pointer(values.data()), cpu);
  packed = cpu::pack(turned.view_with(values.data()), cpu.threads,
                     cpu::worthwhile_savings(matrix.nnz(), options));
  return std::move(turned.origins);
}

}  // namespace

template <Scalar T>
struct SpmvPlan<T, Cpu>::State {
  int threads;
  PlanOptions options;
  detail::cpu::PackedMatrix matrix{};
  std::vector<std::int64_t> origins{};  ///< only if the matrix is transposed, and its values change
  detail::cpu::Isa isa = detail::cpu::best_isa();
  PlanReport report{};
};

template <Scalar T>
template <Index I>
SpmvPlan<T, Cpu>::SpmvPlan(CsrView<T, I> matrix, Cpu cpu, PlanOptions options) {
  const bool transposed = options.operation != Operation::plain;
  detail::require_plan_options(options);
  require_supported(transposed ? matrix.rows : matrix.cols, cpu);
  validate(matrix, cpu);
  try {
    state_.reset(new State{cpu.threads, options});
    State& plan = *state_;
    if (transposed) {
      const auto origins = pack_transposed(plan.matrix, matrix, cpu, options);
      if (options.changing_values)
        plan.origins.assign(origins.data(), origins.data() + origins.size());
    } else {
      plan.matrix = detail::cpu::pack(matrix, cpu.threads,
                                      detail::cpu::worthwhile_savings(matrix.nnz(), options));
    }
    plan.report = describe(plan.matrix);
    plan.report.bytes += std::span(plan.origins).size_bytes();
    plan.report.entries = matrix.nnz();
    if (options.changing_values) plan.report.pattern_hash = detail::hash_pattern(matrix, cpu);
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(
        fmt::format("the host lacks the memory for a plan of {} entries", matrix.nnz()));
  }
}

template <Scalar T>
SpmvPlan<T, Cpu>::SpmvPlan(SpmvPlan&&) noexcept = default;
template <Scalar T>
SpmvPlan<T, Cpu>& SpmvPlan<T, Cpu>::operator=(SpmvPlan&&) noexcept = default;
template <Scalar T>
SpmvPlan<T, Cpu>::~SpmvPlan() = default;

template <Scalar T>
void SpmvPlan<T, Cpu>::apply(T alpha, std::span<const T> x, T beta, std::span<T> y) const {
  detail::require_product_operands(rows(), cols(), x, y);
  multiply(state_->matrix, alpha, x.data(), beta, y.data(), state_->isa, state_->threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::apply(T alpha, MultiVectorView<const T, Cpu> x, T beta,
                             MultiVectorView<T, Cpu> y) const {
  const State& plan = *state_;
  detail::require_product_operands(rows(), cols(), x, y);
  multiply_several(plan.matrix, alpha, x, beta, y, plan.isa, plan.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::apply_dot(std::span<const T> x, std::span<T> y, std::span<const T> w,
                                 std::span<T> dot) const {
  detail::require_dot_operands(rows(), cols(), x, y, w, dot);
  dot[0] = multiply_dot(state_->matrix, x.data(), y.data(), w.data(), state_->isa, state_->threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::update_values(std::span<const T> values) {
  State& plan = *state_;
  detail::require_new_values(plan.options, plan.matrix.entries, values.size());
  detail::cpu::update_values(plan.matrix, values.data(),
                             plan.origins.empty() ? nullptr : plan.origins.data(),
                             plan.options.operation == Operation::adjoint, plan.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::values(std::span<T> out) const {
  const State& plan = *state_;
  detail::require_new_values(plan.options, plan.matrix.entries, out.size());
  detail::cpu::recover_values(plan.matrix, out.data(),
                              plan.origins.empty() ? nullptr : plan.origins.data(),
                              plan.options.operation == Operation::adjoint, plan.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::diagonal(std::span<T> out) const {
  detail::require_length("the diagonal", out.size(), std::min(rows(), cols()));
  copy_diagonal(state_->matrix, out, state_->threads);
}

template <Scalar T>
Cpu SpmvPlan<T, Cpu>::where() const {
  return {state_->threads};
}

template <Scalar T>
std::int64_t SpmvPlan<T, Cpu>::rows() const {
  return state_->matrix.rows;
}

template <Scalar T>
std::int64_t SpmvPlan<T, Cpu>::cols() const {
  return state_->matrix.cols;
}

template <Scalar T>
const PlanReport& SpmvPlan<T, Cpu>::report() const {
  return state_->report;
}

#define TAMIS_INSTANTIATE_PLAN(T) template class SpmvPlan<T, Cpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_PLAN)

#define TAMIS_INSTANTIATE_CONSTRUCTOR(T, I) \
  template SpmvPlan<T, Cpu>::SpmvPlan(CsrView<T, I>, Cpu, PlanOptions);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE_CONSTRUCTOR)

}  // namespace tamis
