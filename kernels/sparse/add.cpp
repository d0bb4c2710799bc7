// The public sparse sum. On a GPU, each entry finds its place by a search in the other matrix's
// row. On a CPU, a thread merges the two rows.
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/operand.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"

namespace tamis {
namespace detail {

/// The entries of A and B that make one of the sum.
template <class U>
struct Summands {
  static constexpr U none = ~U{0};
  U of_a = none;
  U of_b = none;
};

/// The first entry of `row` that is not left of `column`.
template <class U>
TAMIS_HOST_DEVICE U entry_from(CsrPattern<U> pattern, U row, U column) {
  return first_where(pattern.offsets[row], pattern.offsets[row + 1],
                     [&](U i) { return pattern.columns[i] >= column; });
}

template <class U, class Where>
bool are_equal(CsrPattern<U> a, CsrPattern<U> b, Where where) {
  const auto rows_differ = [=] TAMIS_LAMBDA(std::size_t i) { return a.offsets[i] != b.offsets[i]; };
  const auto columns_differ = [=] TAMIS_LAMBDA(std::size_t i) {
    return a.columns[i] != b.columns[i];
  };
  return a.entries == b.entries &&
         reduce_two(a.rows, rows_differ, a.entries, columns_differ, where, 0U, std::bit_or{}) == 0;
}

/// Fills the sum's offsets and columns. Both patterns are canonical.
template <class U, class I, class Where>
Array<Summands<U>, Where> merge_patterns(CsrPattern<U> a, CsrPattern<U> b, DeviceBuffer<I>& offsets,
                                         DeviceBuffer<I>& columns, Where where) {
  // How many of B's entries before each are at a place that A lacks.
  Array<U, Where> extras(b.entries + std::size_t{1}, where);
  U* extra = extras.data();
  for_each_entry(b, where, [=] TAMIS_LAMBDA(U j, U row) {
    extra[j] = a.find(row, b.columns[j]) == a.entries ? 1 : 0;
  });
  const U entries = a.entries + counts_to_offsets(extras, where);
  require_indexable("the sum", entries, "entries", max_index<I>);

  offsets = tabulate<I>(a.rows + 1, where,
                        [=] TAMIS_LAMBDA(U row) { return a.offsets[row] + extra[b.offsets[row]]; });
  columns = {entries, where};
  Array<Summands<U>, Where> summands(entries, where);
  I* column = columns.data();
  Summands<U>* summand = summands.data();
  for_each_entry(a, where, [=] TAMIS_LAMBDA(U i, U row) {
    const U j = entry_from(b, row, a.columns[i]);
    const bool meets = j < b.offsets[row + 1] && b.columns[j] == a.columns[i];
    column[i + extra[j]] = a.columns[i];
    summand[i + extra[j]] = {i, meets ? j : Summands<U>::none};
  });
  for_each_entry(b, where, [=] TAMIS_LAMBDA(U j, U row) {
    if (extra[j + 1] == extra[j]) return;
    const U place = entry_from(a, row, b.columns[j]) + extra[j];
    column[place] = b.columns[j];
    summand[place] = {Summands<U>::none, j};
  });
  return summands;
}

/// Calls `visit(column, summands)` for each entry of the sum's row.
template <class U, class Visit>
void merge_row(CsrPattern<U> a, CsrPattern<U> b, U row, Visit visit) {
  constexpr U none = Summands<U>::none;
  const U a_end = a.offsets[row + 1];
  const U b_end = b.offsets[row + 1];
  U i = a.offsets[row];
  U j = b.offsets[row];
  while (i < a_end && j < b_end) {
    if (const U left = a.columns[i], right = b.columns[j]; left == right) {
      visit(left, Summands<U>{i++, j++});
    } else if (left < right) {
      visit(left, Summands<U>{i++, none});
    } else {
      visit(right, Summands<U>{none, j++});
    }
  }
  for (; i < a_end; ++i) visit(a.columns[i], Summands<U>{i, none});
  for (; j < b_end; ++j) visit(b.columns[j], Summands<U>{none, j});
}

template <class U, class I>
HostBuffer<Summands<U>> merge_patterns(CsrPattern<U> a, CsrPattern<U> b, std::vector<I>& offsets,
                                       std::vector<I>& columns, Cpu cpu) {
  HostBuffer<U> lengths(a.rows + std::size_t{1}, cpu);
  generate_into(lengths.data(), a.rows, cpu, [=](U row) {
    U length = 0;
    merge_row(a, b, row, [&](U, Summands<U>) { ++length; });
    return length;
  });
  const U entries = counts_to_offsets(lengths, cpu);
  require_indexable("the sum", entries, "entries", max_index<I>);
  offsets = signed_copy<I>(lengths.data(), lengths.size(), cpu);
  columns = host_array<I>(entries);
  HostBuffer<Summands<U>> summands(entries, cpu);
  const U* first = lengths.data();
  for_each(a.rows, cpu, [=, column = columns.data(), summand = summands.data()](U row) {
    merge_row(a, b, row, [&, place = first[row]](U its_column, Summands<U> from) mutable {
      column[place] = its_column;
      summand[place++] = from;
    });
  });
  return summands;
}

/// `summands` is null if the patterns are equal.
template <class V, class U, class Where>
void add_values(V alpha, const V* a, V beta, const V* b, const Summands<U>* summands, V* sums,
                U count, Where where) {
  generate_into(sums, count, where, [=] TAMIS_LAMBDA(U k) {
    const Summands<U> at = summands != nullptr ? summands[k] : Summands<U>{k, k};
    const V left = at.of_a == at.none || alpha == V{} ? V{} : alpha * a[at.of_a];
    const V right = at.of_b == at.none || beta == V{} ? V{} : beta * b[at.of_b];
    return left + right;
  });
}

}  // namespace detail

template <Scalar T, Index I, class Where>
struct SumCsr<T, I, Where>::Terms {
  detail::Operand<T, I, Where> a;
  detail::Operand<T, I, Where> b;
  detail::Array<detail::Summands<detail::Unsigned<I>>, Where> summands;
  std::int64_t entries;
  Where where;
  detail::HomeDevice<Where> home{};
};

template <Scalar T, Index I, class Where>
SumCsr<T, I, Where>::SumCsr(T alpha, CsrView<T, I, Where> a, T beta, CsrView<T, I, Where> b,
                            Where where)
    : Csr<T, I, Where>{a.rows, a.cols} {
  using namespace detail;
  validate(a, where);
  validate(b, where);
  if (a.rows != b.rows || a.cols != b.cols) {
    throw ArgumentError("can't add a " + std::to_string(a.rows) + " x " + std::to_string(a.cols) +
                        " matrix to a " + std::to_string(b.rows) + " x " + std::to_string(b.cols) +
                        " one");
  }
  Operand<T, I, Where> left(a, where);
  Operand<T, I, Where> right(b, where);
  Array<Summands<Unsigned<I>>, Where> summands;
  if (const auto pattern = left.pattern(); are_equal(pattern, right.pattern(), where)) {
    this->row_offsets = signed_copy<I>(pattern.offsets, pattern.rows + std::size_t{1}, where);
    this->columns = signed_copy<I>(pattern.columns, pattern.entries, where);
  } else {
    summands = merge_patterns(pattern, right.pattern(), this->row_offsets, this->columns, where);
  }
  this->values = new_buffer<T>(this->columns.size(), where);
  terms_.reset(
      new Terms{std::move(left), std::move(right), std::move(summands), this->nnz(), where});
  update_values(alpha, a.values, beta, b.values);
  synchronize(where);
}

template <Scalar T, Index I, class Where>
void SumCsr<T, I, Where>::update_values(T alpha, SpanOn<const T, Where> a_values, T beta,
                                        SpanOn<const T, Where> b_values) {
  using namespace detail;
  auto& [a, b, summands, entries, where, home] = *terms_;
  require_operands(this->view(), entries, a_values, a.entries, b_values, b.entries);
  const auto scope = home.enter();
  add_values(device_value(alpha), a.values(a_values, where), device_value(beta),
             b.values(b_values, where), summands.data(), device_pointer(this->values.data()),
             static_cast<Unsigned<I>>(entries), where);
}

#define TAMIS_INSTANTIATE(T, I) template class SumCsr<T, I, detail::Side>;
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
