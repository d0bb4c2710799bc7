// What a layout's kernel is launched with.
//
// Each layout has a `with_kernel(layout, call, use)`, which calls `use(kernel, shape,
// arguments...)`. Loading the kernel and launching it both go through that.
#pragma once

#include "kernels/spmv/plan/region.hpp"
#include "kernels/spmv/plan/writer.cuh"

namespace tamis::detail {

template <class Values, class V = Values::Value>
struct RegionCall {
  const Arrangement& region;
  Values values;
  Strided<V> x;
  RowWriter<V> writer;
  Scratch<V> scratch;

  SplitRows<V> split(const DeviceBuffer<Piece>& pieces) const {
    return {pieces.data(), scratch.piece_sums, scratch.arrivals};
  }
};

}  // namespace tamis::detail
