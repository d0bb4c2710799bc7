// ILUT as a preconditioner: factors from the host, in two triangular plans.
#include <fmt/format.h>

#include <utility>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/preconditioners/factorisation.hpp"
#include "kernels/sparse/narrow_pattern.hpp"
#include "src/preconditioners/threshold_factors.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"
#include "tamis/triangular.hpp"

namespace tamis::detail {
namespace {

template <Scalar T>
CsrView<T> view_of(CsrPattern<u32> pattern, std::span<const T> values) {
  return {pattern.rows,
          pattern.cols,
          {reinterpret_cast<const std::int32_t*>(pattern.offsets), pattern.rows + std::size_t{1}},
          {reinterpret_cast<const std::int32_t*>(pattern.columns), pattern.entries},
          values};
}

/// With its repeated entries summed.
template <Scalar T>
AssembledCsr<T, std::int32_t, Cpu> assembled(CsrView<T> matrix) {
  auto rows = host_array<std::int32_t>(matrix.nnz());
  for (std::int32_t row = 0; row < matrix.rows; ++row)
    std::fill(rows.begin() + matrix.row_offsets[row], rows.begin() + matrix.row_offsets[row + 1],
              row);
  return assemble(CooView<T>{matrix.rows, matrix.cols, rows, matrix.columns, matrix.values}, Cpu{});
}

template <Scalar T, class Where>
class Ilut final : public Factorisation<T, Where> {
  using V = DeviceScalar<T>;

 public:
  Ilut(CsrView<T> matrix, IlutOptions options, Where where)
      : Ilut(assembled(matrix), options, where) {}

  const u32* row_places() const override { return row_places_.data(); }
  const u32* column_places() const override { return column_places_.data(); }

  void solve(SpanOn<T, Where> x, Where on) const override {
    lower_.solve(x, between_, on);
    upper_.solve(between_, x, on);
  }

  void update(SpanOn<const T, Where> values) override {
    matrix_.update_values(host_copy(values.data(), values.size(), where_));
    factors_.refactor(wide_values());
    const auto rounded = array_of(rounded_factors(), where_);
    lower_.update_values(rounded);
    upper_.update_values(rounded);
    synchronize(where_);
  }

 private:
  Ilut(AssembledCsr<T, std::int32_t, Cpu> matrix, IlutOptions options, Where where)
      : where_(where),
        matrix_(std::move(matrix)),
        factors_(pattern_of(matrix_.view()), wide_values(), options) {
    first_factors_ = std::vector<T>{};
  }

  std::vector<Wide<V>> wide_values() const {
    auto wide = host_array<Wide<V>>(matrix_.nnz());
    std::ranges::transform(matrix_.values, wide.begin(),
                           [](T value) { return widen(device_value(value)); });
    return wide;
  }

  std::vector<T> rounded_factors() const {
    auto rounded = host_array<T>(factors_.pattern().entries);
    std::ranges::transform(factors_.values(), device_pointer(rounded.data()), as<V, Wide<V>>);
    return rounded;
  }

  TriangularPlan<T, Where> plan_for(Triangle triangle) const {
    return {view_of<T>(factors_.pattern(), first_factors_), triangle, where_};
  }

  Where where_;
  AssembledCsr<T, std::int32_t, Cpu> matrix_;
  ThresholdFactors<Wide<V>> factors_;
  Array<u32, Where> row_places_ = array_of(factors_.row_places(), where_);
  Array<u32, Where> column_places_ = array_of(factors_.column_places(), where_);
  std::vector<T> first_factors_ = rounded_factors();  ///< only until both plans are made
  TriangularPlan<T, Where> lower_ = plan_for(Triangle::unit_lower);
  TriangularPlan<T, Where> upper_ = plan_for(Triangle::upper);
  mutable Array<T, Where> between_{row_places_.size(), where_};
};

}  // namespace

template <Scalar T, Index I, class Where>
Operator<T, Where> make_ilut(CsrView<T, I> matrix, Where where, IlutOptions options) {
  if (!(options.drop_tolerance >= 0 && options.max_fill >= 1)) {
    throw ArgumentError(fmt::format("ILUT can't have a drop tolerance of {} and a fill of {}",
                                    options.drop_tolerance, options.max_fill));
  }
  const auto narrow = narrow_pattern("ILUT", matrix, Cpu{});
  require_square(matrix.rows, matrix.cols);
  return preconditioner_from<T, Where>(
      std::make_unique<Ilut<T, Where>>(view_of(narrow.pattern, matrix.values), options, where),
      matrix.rows, matrix.nnz(), hash_pattern(matrix, Cpu{}), where);
}

#define TAMIS_INSTANTIATE(T, I)                                         \
  template Operator<T, Cpu> make_ilut(CsrView<T, I>, Cpu, IlutOptions); \
  template Operator<T, Gpu> make_ilut(CsrView<T, I>, Gpu, IlutOptions);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis::detail
