// The triangular plan: a triangle's rows, sorted by level, and a sweep through them.
#include "tamis/triangular.hpp"

#include <memory>
#include <string>
#include <utility>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/colour.hpp"
#include "kernels/sparse/diagonal.hpp"
#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/narrow_pattern.hpp"
#include "kernels/sparse/sweep.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/turns.hpp"

namespace tamis {
namespace detail {

/// All that doesn't depend on the values.
template <class Where>
struct TriangleByLevels {
  CsrPattern<u32> pattern;
  std::int64_t levels = 0;
  Array<u32, Where> unknowns{};
  Array<u32, Where> offsets{};
  Array<u32, Where> columns{};
  GatherSum<u32, Where> entries{};
  GatherSum<u32, Where> diagonal{};  ///< empty for a unit triangle
  Sweep<Where> sweep{};
};

template <class Where>
TriangleByLevels<Where> sort_by_levels(CsrPattern<u32> whole, Triangle triangle, Where where) {
  const bool lower = triangle == Triangle::lower || triangle == Triangle::unit_lower;
  auto levels = level_rows(whole, lower ? Waiting::for_lower : Waiting::for_upper, where);
  const auto rows = rows_of_entries(whole, where);
  const u32* row_of = rows.data();
  const auto inside = select_indices(whole.entries, where, [=] TAMIS_LAMBDA(u32 entry) {
    return lower ? whole.columns[entry] < row_of[entry] : whole.columns[entry] > row_of[entry];
  });
  const int bits = bits_below(whole.rows);
  const u32* source = inside.data();
  const u32* place = levels.place.data();
  const u32* order = levels.order.data();
  // Within a row, the entries whose x is solved last come last.
  auto keys = tabulate<u64>(inside.size(), where, [=] TAMIS_LAMBDA(std::size_t i) {
    return u64{place[row_of[source[i]]]} << bits | place[whole.columns[source[i]]];
  });
  auto summed = sum_by_key<u32>(std::move(keys), 2 * bits, source, where);
  const u64* key = summed.keys.data();
  const auto count = static_cast<u32>(summed.keys.size());

  TriangleByLevels<Where> sorted;
  sorted.offsets = {whole.rows + 1, where};
  find_offsets(sorted.offsets.data(), whole.rows, key, count, bits, where);
  sorted.columns = tabulate<u32>(
      count, where, [=] TAMIS_LAMBDA(u32 i) { return order[key[i] % (1ULL << bits)]; });
  sorted.pattern = {whole.rows, whole.rows, count, sorted.offsets.data(), sorted.columns.data()};
  sorted.levels = std::ssize(levels.starts) - 1;
  sorted.unknowns = std::move(levels.order);
  sorted.entries = std::move(summed.sums);
  if (triangle == Triangle::lower || triangle == Triangle::upper)
    sorted.diagonal = find_diagonal(whole, 0U, where);
  sorted.sweep = {sorted.pattern, levels.starts, Direction::forwards, where};
  return sorted;
}

template <class V, class Where>
void invert_elements(V* elements, std::size_t count, Where where) {
  for_each(count, where,
           [=] TAMIS_LAMBDA(std::size_t i) { elements[i] = reciprocal(elements[i]); });
}

template <class V, class Where>
void require_invertible(const V* diagonal, std::size_t rows, Where where) {
  const std::size_t row = find_first(
      rows, where, [=] TAMIS_LAMBDA(std::size_t i) { return is_too_small_to_invert(diagonal[i]); });
  if (row == rows) return;
  throw ArgumentError("the triangle's diagonal entry in row " + std::to_string(row) +
                      " (counting from 0) is zero, missing or too small to divide by");
}

}  // namespace detail

template <Scalar T, class Where>
struct TriangularPlan<T, Where>::State {
  using V = detail::DeviceScalar<T>;

  State(detail::CsrPattern<detail::u32> whole, Triangle triangle, In given, Where on)
      : where(on),
        given_entries(whole.entries),
        sorted(detail::sort_by_levels(whole, triangle, on)) {
    gather(given);
    detail::require_invertible(inverse_diagonal.data(), inverse_diagonal.size(), where);
    detail::invert_elements(inverse_diagonal.data(), inverse_diagonal.size(), where);
    detail::synchronize(where);
  }

  /// Leaves the diagonal as it is given.
  void gather(In given) {
    const detail::SourceValues<V> source{detail::device_pointer(given.data())};
    sorted.entries.apply(source, values.data(), where);
    sorted.diagonal.apply(source, inverse_diagonal.data(), where);
  }

  Where where;
  std::int64_t given_entries;
  detail::TriangleByLevels<Where> sorted;
  detail::Array<V, Where> values{sorted.entries.size(), where};
  detail::Array<V, Where> inverse_diagonal{sorted.diagonal.size(), where};
  mutable detail::Array<V, Where> spare{sorted.sweep.spare_size(), where};
  std::unique_ptr<detail::Turns> turns_at_spare{spare.empty() ? nullptr : new detail::Turns};
  detail::HomeDevice<Where> home{};
};

template <Scalar T, class Where>
template <Index I>
TriangularPlan<T, Where>::TriangularPlan(CsrView<T, I, Where> matrix, Triangle triangle,
                                         Where where) {
  const auto narrow = detail::narrow_pattern("a triangular plan", matrix, where);
  detail::require_square(matrix.rows, matrix.cols);
  state_.reset(new State(narrow.pattern, triangle, matrix.values, where));
}

template <Scalar T, class Where>
void TriangularPlan<T, Where>::solve(In b, Out x, Where on) const {
  using namespace detail;
  require_length("b", b.size(), rows());
  require_length("x", x.size(), rows());
  if (b.data() != x.data()) require_disjoint("b", b, "x", x);
  const State& state = *state_;
  const auto scope = state.home.enter();
  const auto& diagonal = state.inverse_diagonal;
  const auto run = [&] {
    state.sorted.sweep.run(
        Substitution<DeviceScalar<T>>{
            state.sorted.pattern, state.sorted.unknowns.data(), state.values.data(),
            diagonal.empty() ? nullptr : diagonal.data(), device_pointer(b.data()),
            device_pointer(x.data()), state.spare.data()},
        on);
  };
  if constexpr (is_gpu<Where>) {
    if (b.data() == x.data() && state.turns_at_spare)
      return state.turns_at_spare->take(on.stream, run);
  }
  run();
}

template <Scalar T, class Where>
void TriangularPlan<T, Where>::update_values(In values) {
  State& state = *state_;
  detail::require_length("values", values.size(), state.given_entries);
  const auto scope = state.home.enter();
  state.gather(values);
  detail::invert_elements(state.inverse_diagonal.data(), state.inverse_diagonal.size(), where());
}

template <Scalar T, class Where>
std::int64_t TriangularPlan<T, Where>::rows() const {
  return state_->sorted.pattern.rows;
}
template <Scalar T, class Where>
std::int64_t TriangularPlan<T, Where>::levels() const {
  return state_->sorted.levels;
}
template <Scalar T, class Where>
Where TriangularPlan<T, Where>::where() const {
  return state_->where;
}

#define TAMIS_INSTANTIATE(T) template class TriangularPlan<T, detail::Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE
#define TAMIS_INSTANTIATE(T, I)                                                                   \
  template TriangularPlan<T, detail::Side>::TriangularPlan(CsrView<T, I, detail::Side>, Triangle, \
                                                           detail::Side);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
