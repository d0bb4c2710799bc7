// CSR from triplets: a sort by row and column, and a sum of each run that shares both.
#include <utility>

#include "kernels/sparse/operand.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"

namespace tamis {
namespace detail {

/// Throws ArgumentError for the first that is not among the `bound` indices from `base`.
template <Index I, class Where>
void require_among(const char* name, const I* indices, std::int64_t count, u64 base, u64 bound,
                   Where where) {
  const std::int64_t outside = find_first(
      count, where, [=] TAMIS_LAMBDA(std::int64_t i) { return indices[i] - base >= bound; });
  if (outside < count)
    refuse_index(name, outside, read_back(indices + outside, where), bound, base);
}

template <Index I, class Where>
Array<u64, Where> keys_of_triplets(const I* row, const I* column, std::int64_t count, u64 base,
                                   PlaceKeys places, Where where) {
  Array<u64, Where> keys(count, where);
  u64* key = keys.data();
  const auto is_outside = [=] TAMIS_LAMBDA(std::int64_t i) {
    key[i] = places(row[i] - base, column[i] - base);
    return row[i] - base >= places.rows || column[i] - base >= places.cols;
  };
  if (transform_reduce(count, where, u8{0}, Largest{}, is_outside) != 0) {
    require_among("row", row, count, base, places.rows, where);
    require_among("column", column, count, base, places.cols, where);
  }
  return keys;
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
  const auto count = static_cast<std::int64_t>(triplets.values.size());
  require_indexable("the matrix", count, "triplets", max_index<I>);
  require_indexable("the matrix", triplets.rows, "rows", max_index<I>);
  const PlaceKeys places(triplets.rows, triplets.cols);
  auto keys = keys_of_triplets(triplets.row_indices.data(), triplets.columns.data(), count,
                               base == IndexBase::one ? 1 : 0, places, where);
  OwnedPattern<Unsigned<I>, Where> pattern;
  map_.reset(new Map{merge_places(std::move(keys), places, pattern, where), where});
  take_pattern(*this, std::move(pattern), where);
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
