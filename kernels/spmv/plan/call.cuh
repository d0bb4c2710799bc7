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
  Abreast abreast;

  SplitRows<V> split(const DeviceBuffer<Piece>& pieces) const {
    return {pieces.data(), scratch.piece_sums, scratch.arrivals};
  }
};

/// Turns to a worker's own vector, and returns its place in the launch for that one.
template <class V>
__device__ u32 take_own_vector(Abreast abreast, u32 worker, Strided<V>& x, RowWriter<V>& writer) {
  x.data += abreast.vector_of(worker);
  writer.output.y += abreast.vector_of(worker) * abreast.y_step;
  return abreast.place_of(worker);
}

}  // namespace tamis::detail
