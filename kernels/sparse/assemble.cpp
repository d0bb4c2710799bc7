// CSR from triplets: a sort by row and column, and a sum of each run that shares both.
#include <utility>

#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/gather_sum.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"

namespace tamis {
namespace detail {

template <Index I, class Where>
void require_among(const char* name, const I* indices, std::int64_t count, std::int64_t base,
                   std::int64_t bound, Where where) {
  const std::int64_t outside = find_first(count, where, [=] TAMIS_LAMBDA(std::int64_t i) {
    return indices[i] < base || indices[i] - base >= bound;
  });
  if (outside < count)
    refuse_index(name, outside, read_back(indices + outside, where), bound, base);
}

/// Fills the offsets and the columns.
template <Index I, class Where>
GatherSum<Unsigned<I>, Where> assemble_pattern(CooView<float, I, Where> places, std::int64_t base,
                                               BufferOn<I, Where>& offsets,
                                               BufferOn<I, Where>& columns, Where where) {
  using U = Unsigned<I>;
  const auto count = static_cast<std::int64_t>(places.columns.size());
  require_indexable("the matrix", count, "triplets", max_index<I>);
  require_indexable("the matrix", places.rows, "rows", max_index<I>);
  const int column_bits = bits_below(places.cols);
  const int bits = bits_below(places.rows) + column_bits;
  if (bits > 64) throw ArgumentError("a row and a column must fit in 64 bits together");
  const I* row = places.row_indices.data();
  const I* column = places.columns.data();
  require_among("row", row, count, base, places.rows, where);
  require_among("column", column, count, base, places.cols, where);

  auto keys = tabulate<u64>(count, where, [=] TAMIS_LAMBDA(std::int64_t i) {
    return static_cast<u64>(row[i] - base) << column_bits | (column[i] - base);
  });
  auto entries = sum_by_key<U>(std::move(keys), bits, nullptr, where);
  const u64* key = entries.keys.data();
  const auto different = static_cast<U>(entries.keys.size());
  offsets = new_buffer<I>(places.rows + 1, where);
  find_offsets(offsets.data(), static_cast<U>(places.rows), key, different, column_bits, where);
  columns = new_buffer<I>(different, where);
  generate_into(columns.data(), different, where,
                [=] TAMIS_LAMBDA(U i) { return static_cast<I>(key[i] % (u64{1} << column_bits)); });
  return std::move(entries.sums);
}

}  // namespace detail

template <Scalar T, Index I, class Where>
struct AssembledCsr<T, I, Where>::Map {
  detail::GatherSum<detail::Unsigned<I>, Where> sums;
  Where where;
  detail::HomeDevice<Where> home{};
};

template <Scalar T, Index I, class Where>
AssembledCsr<T, I, Where>::AssembledCsr(CooView<T, I, Where> triplets, Where where, IndexBase base)
    : Csr<T, I, Where>{triplets.rows, triplets.cols} {
  using namespace detail;
  require_csr_lengths(triplets.rows, triplets.cols, 0, 0, 0);
  require_length("row_indices", triplets.row_indices.size(), std::ssize(triplets.values));
  require_length("columns", triplets.columns.size(), std::ssize(triplets.values));
  map_.reset(new Map{assemble_pattern<I, Where>(
                         {triplets.rows, triplets.cols, triplets.row_indices, triplets.columns},
                         base == IndexBase::one ? 1 : 0, this->row_offsets, this->columns, where),
                     where});
  this->values = new_buffer<T>(this->columns.size(), where);
  update_values(triplets.values);
  synchronize(where);
}

template <Scalar T, Index I, class Where>
void AssembledCsr<T, I, Where>::update_values(SpanOn<const T, Where> triplet_values) {
  using namespace detail;
  require_length("triplet_values", triplet_values.size(), std::ssize(map_->sums.sources));
  require_length("the matrix's values", this->values.size(), std::ssize(map_->sums));
  require_disjoint("triplet_values", triplet_values, "the matrix's values", this->view().values);
  const auto scope = map_->home.enter();
  map_->sums.template apply<DeviceScalar<T>>({device_pointer(triplet_values.data())},
                                             device_pointer(this->values.data()), map_->where);
}

#define TAMIS_INSTANTIATE(T, I) template class AssembledCsr<T, I, detail::Side>;
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
