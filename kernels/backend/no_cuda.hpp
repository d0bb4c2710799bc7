// The GPU's side of the backend in a build without CUDA, so that what is written on it needs no
// stand-in of its own.
#pragma once

#include "kernels/backend/algorithms.hpp"
#include "kernels/backend/pass_runner.hpp"
#include "src/runtime/no_cuda.hpp"

namespace tamis::detail {

template <class I, class Body>
void for_each(I, Gpu, Body) {
  throw_no_cuda();
}
template <class I, class T, class Combine, class Term>
T transform_reduce(I, Gpu, T, Combine, Term) {
  throw_no_cuda();
}
template <class Count>
Count counts_to_offsets(DeviceBuffer<Count>&, Gpu) {
  throw_no_cuda();
}
template <class Origin, class Key>
DeviceBuffer<Origin> sort_keys(DeviceBuffer<Key>&, int, int, Gpu) {
  throw_no_cuda();
}
template <class P>
void passes::Runner<Gpu>::run(const P&, std::int64_t, Gpu, Handover) const {
  throw_no_cuda();
}
template <class Task>
void passes::Runner<Gpu>::run_task(const Task&, std::int64_t, Gpu) const {
  throw_no_cuda();
}

}  // namespace tamis::detail
