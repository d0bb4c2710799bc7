// What a ReduceWorkspace holds.
#pragma once

#include <cstddef>

#include "kernels/backend/array.hpp"
#include "kernels/backend/scalar.hpp"
#include "kernels/vector/merge_path.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/stream_mutex.hpp"
#include "tamis/device.hpp"
#include "tamis/primitives.hpp"

namespace tamis::detail {

struct ReduceScratch {
  using Widest = Complex<double>;

  explicit ReduceScratch(Gpu on) : gpu(on) {}

  static ReduceScratch& of(const ReduceWorkspace& workspace) {
    if (!workspace.scratch_) throw ArgumentError("the workspace has been moved from");
    return *workspace.scratch_;
  }

  template <class T>
  T* partials_as() {
    return reinterpret_cast<T*>(partials.data());
  }

  template <class V>
  JoinScratch<V>* joins_as() {
    return reinterpret_cast<JoinScratch<V>*>(joins.data());
  }

  Gpu gpu;
  int device = current_device();
  int most_blocks = device_info().multiprocessors * resident_blocks;
  DeviceBuffer<std::byte> partials{sizeof(Widest) * most_blocks, gpu};
  DeviceBuffer<std::byte> joins = zeroed<std::byte>(sizeof(JoinScratch<Widest>), gpu);
  DeviceBuffer<unsigned> finished_blocks = zeroed<unsigned>(1, gpu);  ///< 0 between launches
  StreamMutex enqueuing{gpu.stream};
};

}  // namespace tamis::detail
