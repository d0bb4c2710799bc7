// Launching the kernel of a region's layout, with the reader of its value coding.
#include "kernels/spmv/plan/region.hpp"

#include "kernels/spmv/plan/bands/kernel.cuh"
#include "kernels/spmv/plan/panels/kernel.cuh"
#include "kernels/spmv/plan/staged_slices/kernel.cuh"
#include "kernels/spmv/plan/strips.cuh"
#include "kernels/spmv/plan/tiles/kernel.cuh"
#include "tamis/device.hpp"

namespace tamis::detail {
namespace {

template <class V, class Use>
void for_each_launch(const Region<V>& region, Product<V> product, Scratch<V> scratch, Use use) {
  RowWriter<V> writer{product.output};
  writer.output.y += u64{region.first_row} * product.y_stride;
  writer.y_stride = product.y_stride;
  if (region.diagonal != nullptr && product.x.data != nullptr) {
    writer.diagonal = region.diagonal;
    writer.own_x = product.x.from(region.first_row);
  }
  if (product.dot_weights != nullptr) {
    writer.weights = product.dot_weights + region.first_row;
    writer.piece_parts = scratch.dot_parts;
    writer.warp_parts = scratch.dot_parts + region.pieces();
  }
  const bool stacked = region.strips.count > 1;
  const RowWriter<V> first = stacked ? RowWriter<V>{{one<V>, V{}, scratch.strip_sums}} : writer;
  with_reader(region.values, [&]<class Values>(Values values) {
    const RegionCall<Values> call{region, values, product.x, first, scratch, product.abreast};
    if constexpr (is_by_row<Values>) {
      with_kernel(std::get<SliceLayout>(region.layout), call, use);
    } else {
      std::visit([&](const auto& layout) { with_kernel(layout, call, use); }, region.layout);
    }
  });
  if (stacked) {
    use(sum_strips_kernel<V>, a_warp_each(region.writing_warps()),
        static_cast<const V*>(scratch.strip_sums), region.strips.count, region.rows,
        region.strips.lanes_a_row(), writer);
  }
}

}  // namespace

template <class V>
void prepare(Region<V>& region) {
  const auto load = [&](auto kernel, Launch shape, auto...) {
    // The limit belongs to the kernel, which other plans share, so it is always the device's own.
    const std::size_t limit = shape.shared_bytes > 0 ? device_info().shared_bytes_per_block : 0;
    region.starts_early = prepare_kernel(kernel, limit);
  };
  // Strided vectors may take kernels of their own. A separate diagonal takes those of a strided y.
  const auto load_for_strides = [&](u32 of_x, u32 of_y) {
    for_each_launch<V>(region, {{nullptr, of_x * u32{sizeof(V)}}, {}, nullptr, of_y}, {}, load);
  };
  load_for_strides(1, 1);
  load_for_strides(1, 2);
  load_for_strides(2, 2);
}

template <class V>
void multiply(const Region<V>& region, Product<V> product, Scratch<V> scratch, Stream stream) {
  for_each_launch(region, product, scratch, [&](auto kernel, Launch shape, auto... arguments) {
    shape.early = region.starts_early;
    launch(kernel, shape, stream, arguments...);
  });
}

#define TAMIS_INSTANTIATE(V)         \
  template void prepare(Region<V>&); \
  template void multiply(const Region<V>&, Product<V>, Scratch<V>, Stream);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
