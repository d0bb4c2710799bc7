// Transposing and permuting: each is a stable sort of the entries, or of each short row's.
#include "kernels/sparse/reorder.hpp"

#include <utility>

#include "kernels/sparse/entries.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"

#ifndef TAMIS_GPU_SIDE
#include "formats/sort_by_row.hpp"
#endif

namespace tamis {
namespace detail {

template <class U, class Where>
void Reordered<U, Where>::trace_back(Array<U, Where>& sources, U first_entry, Where where) const {
  if (origins.empty()) return;
  const U* origin = origins.data() + first_entry;
  U* source = sources.data();
  for_each(sources.size(), where, [=] TAMIS_LAMBDA(std::size_t i) {
    if (source[i] != no_source) source[i] = origin[source[i]];
  });
}

template <class U, class Where>
template <class V>
void Reordered<U, Where>::gather(SourceValues<V> values, V* reordered, Where where) const {
  const U* origin = origins.data();
  generate_into(reordered, pattern.entries, where,
                [=] TAMIS_LAMBDA(U i) { return values[origin[i]]; });
}

/// The transpose of `pattern` once its columns have the names that `new_columns` gives, if any.
template <class U, class Where>
Reordered<U, Where> transposed_as(CsrPattern<U> pattern, const U* new_columns, Where where) {
  auto keys = tabulate<U>(pattern.entries, where, [=] TAMIS_LAMBDA(U entry) {
    return new_name(new_columns, pattern.columns[entry]);
  });
  Reordered<U, Where> result{{}, {pattern.cols + std::size_t{1}, where}};
  result.origins = sort_keys<U>(keys, 0, bits_below(pattern.cols), where);
  find_offsets(result.offsets.data(), pattern.cols, keys.data(), pattern.entries, 0, where);
  U* rows = keys.data();
  for_each_entry(pattern, where, [=] TAMIS_LAMBDA(U entry, U row) { rows[entry] = row; });
  const U* origin = result.origins.data();
  result.columns =
      tabulate<U>(pattern.entries, where, [=] TAMIS_LAMBDA(U i) { return rows[origin[i]]; });
  result.pattern = {pattern.cols, pattern.rows, pattern.entries, result.offsets.data(),
                    result.columns.data()};
  return result;
}

#ifndef TAMIS_GPU_SIDE
/// A CPU's caches let it deal the entries straight to their columns.
template <class U>
Reordered<U, Cpu> transposed_as(CsrPattern<U> pattern, const U* new_columns, Cpu cpu) {
  Reordered<U, Cpu> result{{}, zeroed<U>(pattern.cols + std::size_t{1}, cpu)};
  result.columns = {pattern.entries, cpu};
  result.origins = {pattern.entries, cpu};
  const auto renamed = tabulate<U>(new_columns != nullptr ? pattern.entries : 0, cpu,
                                   [=](U entry) { return new_columns[pattern.columns[entry]]; });
  const EntriesByColumn<U> entries(
      {pattern.offsets, pattern.entries > 0 ? pattern.rows + std::size_t{1} : 0},
      {new_columns != nullptr ? renamed.data() : pattern.columns, pattern.entries}, cpu);
  deal_into_rows(
      cpu, pattern.cols, pattern.entries, result.offsets.data(),
      [&](RowRange owned, auto emit) { entries.for_each(owned, emit); },
      [rows = result.columns.data(), origins = result.origins.data()](U slot, U row, U entry) {
        rows[slot] = row;
        origins[slot] = entry;
      });
  result.pattern = {pattern.cols, pattern.rows, pattern.entries, result.offsets.data(),
                    result.columns.data()};
  return result;
}
#endif

template <class U, class Where>
Reordered<U, Where> transposed(CsrPattern<U> pattern, Where where) {
  return transposed_as(pattern, static_cast<const U*>(nullptr), where);
}

/// Where each row or column goes; nothing for an empty order.
template <class U, class Span, class Where>
Array<U, Where> inverse_of(const char* name, Span given, U count, Where where) {
  if (given.empty()) return {};
  require_length(name, given.size(), count);
  const U* order = as_unsigned(given.data());
  auto sorted = tabulate<U>(count, where, [=] TAMIS_LAMBDA(U i) { return order[i]; });
  auto inverse = sort_keys<U>(sorted, 0, bits_below(count), where);
  const U* index = sorted.data();
  if (find_first(count, where, [=] TAMIS_LAMBDA(U i) { return index[i] != i; }) < count) {
    throw ArgumentError(std::string(name) + " must hold each index from 0 to " +
                        std::to_string(count - 1) + " once");
  }
  return inverse;
}

template <Scalar T, Index I, class Where>
Csr<T, I, Where> with_values(const Reordered<Unsigned<I>, Where>& moved, CsrView<T, I, Where> from,
                             Where where) {
  auto values = new_buffer<T>(from.nnz(), where);
  moved.template gather<DeviceScalar<T>>({device_pointer(from.values.data())},
                                         device_pointer(values.data()), where);
  const auto view = moved.view_with(values.data());
  Csr<T, I, Where> result{
      view.rows, view.cols, copy_of(view.row_offsets, where), {}, std::move(values)};
  result.columns = copy_of(view.columns, where);
  synchronize(where);
  return result;
}

/// Whether comparing every two entries of each row takes less time than sorting all entries twice.
template <class U, class Where>
bool is_quicker_to_rank(CsrPattern<U> pattern, Where where) {
  constexpr double most_comparisons_an_entry = 128;
  const auto comparisons = [=] TAMIS_LAMBDA(U row) {
    return static_cast<double>(pattern.length(row)) * static_cast<double>(pattern.length(row));
  };
  return pattern.entries > 0 && transform_reduce(pattern.rows, where, 0.0, Sum{}, comparisons) <=
                                    most_comparisons_an_entry * pattern.entries;
}

/// Each entry finds its place by counting those of its row that go before it.
template <Scalar T, Index I, class U, class Where>
Csr<T, I, Where> permute_short_rows(CsrView<T, I, Where> matrix, const U* new_rows,
                                    const U* new_columns, Where where) {
  const CsrPattern<U> from = pattern_of(matrix);
  Array<U, Where> lengths(from.rows + std::size_t{1}, where);
  U* first = lengths.data();
  for_each(from.rows, where,
           [=] TAMIS_LAMBDA(U row) { first[new_name(new_rows, row)] = from.length(row); });
  counts_to_offsets(lengths, where);
  const auto renamed = tabulate<I>(from.entries, where, [=] TAMIS_LAMBDA(U entry) {
    return new_name(new_columns, from.columns[entry]);
  });
  Csr<T, I, Where> result{matrix.rows, matrix.cols, signed_copy<I>(first, lengths.size(), where)};
  result.columns = new_buffer<I>(from.entries, where);
  result.values = new_buffer<T>(from.entries, where);
  const I* column_of = renamed.data();
  const auto* value_of = device_pointer(matrix.values.data());
  I* columns = result.columns.data();
  auto* values = device_pointer(result.values.data());
  for_each_entry(from, where, [=] TAMIS_LAMBDA(U entry, U row) {
    const I* own = column_of + from.offsets[row];
    const auto length = static_cast<I>(from.length(row));
    const auto earlier = static_cast<I>(entry - from.offsets[row]);
    const I column = column_of[entry];
    U place = first[new_name(new_rows, row)];
    for (I k = 0; k < length; ++k) place += own[k] < column + (k < earlier ? 1 : 0) ? 1 : 0;
    columns[place] = column;
    values[place] = value_of[entry];
  });
  synchronize(where);
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(V)                                                   \
  template void Reordered<u32, Side>::gather(SourceValues<V>, V*, Side) const; \
  template void Reordered<u64, Side>::gather(SourceValues<V>, V*, Side) const;
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE
template struct Reordered<u32, Side>;
template Reordered<u32, Side> transposed(CsrPattern<u32>, Side);
template Reordered<u64, Side> transposed(CsrPattern<u64>, Side);

}  // namespace detail

template <Scalar T, Index I, class Where>
Csr<T, I, Where> transpose(CsrView<T, I, Where> matrix, Where where) {
  validate(matrix, where);
  [[maybe_unused]] const auto pattern = detail::pattern_of(matrix);  // It checks the sizes.
#ifdef TAMIS_GPU_SIDE
  return detail::with_values(detail::transposed(pattern, where), matrix, where);
#else
  return detail::transpose_on_host(matrix, where);
#endif
}

template <Scalar T, Index I, class Where>
Csr<T, I, Where> permute(CsrView<T, I, Where> matrix, SpanOn<const I, Where> row_order,
                         SpanOn<const I, Where> column_order, Where where) {
  using namespace detail;
  validate(matrix, where);
  const auto pattern = pattern_of(matrix);
  const auto new_rows = inverse_of("row_order", row_order, pattern.rows, where);
  const auto new_columns = inverse_of("column_order", column_order, pattern.cols, where);
  if (is_quicker_to_rank(pattern, where))
    return permute_short_rows(matrix, new_rows.data(), new_columns.data(), where);
  const auto turned = transposed_as(pattern, new_columns.data(), where);
  auto turned_back = transposed_as(turned.pattern, new_rows.data(), where);
  turned.trace_back(turned_back.origins, 0, where);
  return with_values(turned_back, matrix, where);
}

using detail::Side;
#define TAMIS_INSTANTIATE(T, I)                                                \
  template Csr<T, I, Side> transpose(CsrView<T, I, Side>, Side);               \
  template Csr<T, I, Side> permute(CsrView<T, I, Side>, SpanOn<const I, Side>, \
                                   SpanOn<const I, Side>, Side);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
