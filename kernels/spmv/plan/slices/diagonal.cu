// Threads: as the product of slices, with a test of the column in place of the gather from x.
// Bytes: the whole matrix, and the diagonal.
// Weak: it costs about a product, where a copy would cost a tenth of one.
#include "kernels/spmv/plan/slices/diagonal.hpp"

#include "kernels/spmv/plan/slices/kernel.cuh"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace {

// Selects, where a product with 0 or 1 would spread a row's Inf or NaN.
struct Mask {
  bool keeps;

  template <class V>
  __device__ friend V operator*(V value, Mask mask) {
    return mask.keeps ? value : V{};
  }
};

struct OnlyColumn {
  u32 wanted;

  __device__ Mask operator[](u32 column) const { return {column == wanted}; }
};

// Rows past the last column have no place on the diagonal.
template <class V>
struct DiagonalWriter : RowWriter<V> {
  u32 length;

  template <bool Plain>
  __device__ V store(u32 row, V sum) const {
    return row < length ? RowWriter<V>::template store<Plain>(row, sum) : V{};
  }
};

template <class V>
__global__ void read_diagonal_kernel(SliceReader<short_batch<V>, StoredValues<V>> reader, u32 count,
                                     u32 first_row, SplitRows<V> split, DiagonalWriter<V> writer) {
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const SliceHead head = reader.head(index);
  const OnlyColumn own{first_row + row_of_lane(head, split.pieces)};
  write_slice<true>(index, head, reader.sum_lane(head, own), split, writer);
}

}  // namespace

template <class V>
void read_diagonal(const Region<V>& region, DeviceSpan<V> diagonal, Scratch<V> scratch,
                   Stream stream) {
  const auto& layout = std::get<SliceLayout>(region.layout);
  const StoredValues<V> values{reinterpret_cast<const V*>(region.values.codes.data())};
  const DiagonalWriter<V> writer{{{one<V>, V{}, diagonal.data()}},
                                 static_cast<u32>(diagonal.size())};
  launch(read_diagonal_kernel<V>, a_warp_each(layout.count()), stream,
         read_slices<short_batch<V>>(layout, values), layout.count(), region.first_row,
         SplitRows<V>{layout.pieces.data(), scratch.piece_sums, scratch.arrivals}, writer);
}

#define TAMIS_INSTANTIATE(V) \
  template void read_diagonal(const Region<V>&, DeviceSpan<V>, Scratch<V>, Stream);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
