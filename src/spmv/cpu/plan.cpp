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

using namespace detail;

template <Scalar T, Index I>
cpu::PackedMatrix pack_for(CsrView<T, I> matrix, Cpu where, const PlanOptions& options) {
  const cpu::Savings savings = cpu::worthwhile_savings(matrix.nnz(), options);
  if (options.operation == Operation::plain) return cpu::pack(matrix, where.threads, savings);
  const bool conjugated = options.operation == Operation::adjoint;
  const auto turned = transposed(pattern_of(matrix), where);
  HostBuffer<T> values(matrix.nnz(), where);
  turned.template gather<DeviceScalar<T>>({device_pointer(matrix.values.data()), conjugated},
                                          device_pointer(values.data()), where);
  cpu::PackedMatrix packed = cpu::pack(turned.view_with(values.data()), where.threads, savings);
  packed.conjugated = conjugated;
  if (options.changing_values)
    packed.origins.assign(turned.origins.data(), turned.origins.data() + matrix.nnz());
  return packed;
}

}  // namespace

template <Scalar T>
struct SpmvPlan<T, Cpu>::State {
  PlanOptions options;
  cpu::PackedMatrix matrix;
  cpu::Isa isa = cpu::best_isa();
};

template <Scalar T>
template <Index I>
SpmvPlan<T, Cpu>::SpmvPlan(CsrView<T, I> matrix, Cpu cpu, PlanOptions options)
    : PlanFacts(matrix.rows, matrix.cols, options.operation, cpu) {
  require_plan_options(options);
  thread_count(cpu);
  if (constexpr auto limit = std::numeric_limits<std::int32_t>::max(); cols_ > limit) {
    throw ArgumentError(
        fmt::format("the matrix has {} columns, but a plan takes at most {}", cols_, limit));
  }
  validate(matrix, cpu);
  try {
    state_.reset(new State{options, pack_for(matrix, cpu, options)});
    report_ = describe(state_->matrix);
    report_.bytes += std::span(state_->matrix.origins).size_bytes();
    report_.entries = matrix.nnz();
    if (options.changing_values) report_.pattern_hash = hash_pattern(matrix, cpu);
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(
        fmt::format("the host lacks the memory for a plan of {} entries", matrix.nnz()));
  }
}

template <Scalar T>
void SpmvPlan<T, Cpu>::apply(T alpha, std::span<const T> x, T beta, std::span<T> y) const {
  require_product_operands(rows(), cols(), x, y);
  multiply(state_->matrix, alpha, x.data(), beta, y.data(), state_->isa, where_.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::apply(T alpha, MultiVectorView<const T, Cpu> x, T beta,
                             MultiVectorView<T, Cpu> y) const {
  require_product_operands(rows(), cols(), x, y);
  multiply_several(state_->matrix, alpha, x, beta, y, state_->isa, where_.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::apply_dot(std::span<const T> x, std::span<T> y, std::span<const T> w,
                                 std::span<T> dot) const {
  require_dot_operands(rows(), cols(), x, y, w, dot);
  dot[0] = multiply_dot(state_->matrix, x.data(), y.data(), w.data(), state_->isa, where_.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::update_values(std::span<const T> values) {
  require_new_values(state_->options, report_.entries, values.size());
  cpu::update_values(state_->matrix, values.data(), where_.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::values(std::span<T> out) const {
  require_new_values(state_->options, report_.entries, out.size());
  cpu::recover_values(state_->matrix, out.data(), where_.threads);
}

template <Scalar T>
void SpmvPlan<T, Cpu>::diagonal(std::span<T> out) const {
  require_length("the diagonal", out.size(), std::min(rows(), cols()));
  copy_diagonal(state_->matrix, out, where_.threads);
}

#define TAMIS_INSTANTIATE(T)                                                       \
  template class SpmvPlan<T, Cpu>;                                                 \
  template SpmvPlan<T, Cpu>::SpmvPlan(CsrView<T, std::int32_t>, Cpu, PlanOptions); \
  template SpmvPlan<T, Cpu>::SpmvPlan(CsrView<T, std::int64_t>, Cpu, PlanOptions);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
