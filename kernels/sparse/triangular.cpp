// The triangular plan: a triangle's rows, by level or as they lie, and a sweep through them.
#include "tamis/triangular.hpp"

#include <memory>
#include <string>
#include <utility>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/diagonal.hpp"
#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/narrow_pattern.hpp"
#include "kernels/sparse/reorder.hpp"
#include "kernels/sparse/row_groups.hpp"
#include "kernels/sparse/sweep.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/turns.hpp"

namespace tamis {
namespace detail {

/// All that doesn't depend on the values.
template <class Where>
struct SweptTriangle {
  std::int64_t levels = 0;
  Array<u32, Where> unknowns{};  ///< of each row; empty if they keep their order
  Reordered<u32, Where> entries{};
  GatherSum<u32, Where> diagonal{};  ///< empty for a unit triangle
  Sweep<Where> sweep{};
};

/// The entries on one side of the diagonal, with each row moved to its `place`, if there is one. A
/// row's entries go towards the diagonal, since the x that is solved last is likely to be there.
template <class Where>
Reordered<u32, Where> strict_triangle(CsrPattern<u32> whole, bool lower, const u32* place,
                                      Where where) {
  // How many of the triangle's entries come before each of the matrix's.
  Array<u32, Where> counts(whole.entries + 1, where);
  u32* before = counts.data();
  for_each_entry(whole, where, [=] TAMIS_LAMBDA(u32 entry, u32 row) {
    before[entry] = (lower ? whole.columns[entry] < row : whole.columns[entry] > row) ? 1 : 0;
  });
  const u32 entries = counts_to_offsets(counts, where);

  Reordered<u32, Where> triangle{{}, {whole.rows + 1, where}};
  u32* offsets = triangle.offsets.data();
  for_each(whole.rows, where, [=] TAMIS_LAMBDA(u32 row) {
    offsets[new_name(place, row)] = before[whole.offsets[row + 1]] - before[whole.offsets[row]];
  });
  counts_to_offsets(triangle.offsets, where);
  triangle.columns = {entries, where};
  triangle.origins = {entries, where};
  u32* columns = triangle.columns.data();
  u32* origins = triangle.origins.data();
  for_each_entry(whole, where, [=] TAMIS_LAMBDA(u32 entry, u32 row) {
    if (before[entry + 1] == before[entry]) return;
    const u32 slot = offsets[new_name(place, row)] +
                     (lower ? before[entry] - before[whole.offsets[row]]
                            : before[whole.offsets[row + 1]] - before[entry + 1]);
    columns[slot] = whole.columns[entry];
    origins[slot] = entry;
  });
  triangle.pattern = {whole.rows, whole.rows, entries, offsets, columns};
  return triangle;
}

template <class Where>
SweptTriangle<Where> analyse_triangle(CsrPattern<u32> whole, Triangle triangle, Where where) {
  const bool lower = triangle == Triangle::lower || triangle == Triangle::unit_lower;
  auto levels =
      group_rows(level_rows(whole, lower ? Waiting::for_lower : Waiting::for_upper, where), where);
  SweptTriangle<Where> swept;
  swept.levels = std::ssize(levels.starts) - 1;
  // One thread goes faster through the rows as they lie.
  if (!is_gpu<Where> && whole.rows < swept.levels * least_for_threads) {
    swept.entries = strict_triangle(whole, lower, nullptr, where);
    swept.sweep = Sweep<Where>(lower ? Direction::forwards : Direction::backwards);
  } else {
    swept.entries = strict_triangle(whole, lower, levels.place.data(), where);
    swept.unknowns = std::move(levels.order);
    swept.sweep = {swept.entries.pattern, levels.starts, Direction::forwards, where};
  }
  if (triangle == Triangle::lower || triangle == Triangle::upper)
    swept.diagonal = find_diagonal(whole, 0U, where);
  return swept;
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
        swept(detail::analyse_triangle(whole, triangle, on)) {
    gather(given);
    detail::require_invertible(inverse_diagonal.data(), inverse_diagonal.size(), where);
    detail::invert_elements(inverse_diagonal.data(), inverse_diagonal.size(), where);
    detail::synchronize(where);
  }

  /// Leaves the diagonal as it is given.
  void gather(In given) {
    const detail::SourceValues<V> source{detail::device_pointer(given.data())};
    swept.entries.gather(source, values.data(), where);
    swept.diagonal.apply(source, inverse_diagonal.data(), where);
  }

  Where where;
  std::int64_t given_entries;
  detail::SweptTriangle<Where> swept;
  detail::Array<V, Where> values{swept.entries.pattern.entries, where};
  detail::Array<V, Where> inverse_diagonal{swept.diagonal.size(), where};
  mutable detail::Array<V, Where> spare{swept.sweep.spare_size(), where};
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
  require_length("x", x.size(), rows());
  require_elementwise("b", b, x);
  const State& state = *state_;
  const auto scope = state.home.enter();
  const auto& diagonal = state.inverse_diagonal;
  const auto run = [&] {
    state.swept.sweep.run(
        Substitution<DeviceScalar<T>>{
            state.swept.entries.pattern, state.swept.unknowns.data(), state.values.data(),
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
  return state_->swept.entries.pattern.rows;
}
template <Scalar T, class Where>
std::int64_t TriangularPlan<T, Where>::levels() const {
  return state_->swept.levels;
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
