// Adds the other ranks' columns to the few rows of y that have any.
#pragma once

#include <span>
#include <vector>

#include "kernels/backend/arithmetic.hpp"
#include "src/mpi/split_columns.hpp"
#include "tamis/primitives.hpp"
#include "tamis/vector_ops.hpp"

namespace tamis::mpi::detail {

/// `add` is y += alpha A ghosts. `add_dot` is y += A ghosts, and dot += conj(w) . A ghosts.
template <Scalar T, class Where>
class HaloProduct;

/// The halo's arrays have left the cache since the last product, so each is passed over once.
template <Scalar T>
class HaloProduct<T, Cpu> {
 public:
  HaloProduct(const SplitColumns<T>& split, Cpu cpu, PlanOptions options)
      : plan_(split.halo, cpu, options), rows_(split.halo_rows), sums_(rows_.size()) {}

  SpmvPlan<T, Cpu>& plan() { return plan_; }

  void add(T alpha, std::span<const T> ghosts, std::span<T> y) {
    plan_.apply(alpha, ghosts, T{0}, sums_);
    for (std::size_t k = 0; k < rows_.size(); ++k) y[rows_[k]] += sums_[k];
  }

  void add_dot(std::span<const T> ghosts, std::span<T> y, std::span<const T> w, std::span<T> dot) {
    plan_.apply(ghosts, sums_);
    using namespace tamis::detail;
    auto total = widen(device_value(dot[0]));
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      total += conjugate(widen(device_value(w[rows_[k]]))) * widen(device_value(sums_[k]));
      y[rows_[k]] += sums_[k];
    }
    *device_pointer(dot.data()) = as<DeviceScalar<T>>(total);
  }

 private:
  SpmvPlan<T, Cpu> plan_;
  std::vector<std::int32_t> rows_;
  std::vector<T> sums_;
};

template <Scalar T>
class HaloProduct<T, Gpu> {
 public:
  HaloProduct(const SplitColumns<T>& split, Gpu gpu, PlanOptions options)
      : stream_(gpu.stream),
        plan_(split.halo, gpu, options),
        ops_(gpu),
        rows_(to_device(split.halo_rows, gpu)),
        picked_(rows_.size(), gpu),
        sums_(rows_.size(), gpu),
        dot_(1, gpu) {}

  SpmvPlan<T, Gpu>& plan() { return plan_; }

  void add(T alpha, DeviceSpan<const T> ghosts, DeviceSpan<T> y) {
    pick(y);
    plan_.apply(alpha, ghosts, T{1}, picked_);
    put_back(y);
  }

  void add_dot(DeviceSpan<const T> ghosts, DeviceSpan<T> y, DeviceSpan<const T> w,
               DeviceSpan<T> dot) {
    pick(w);
    plan_.apply_dot(ghosts, sums_, picked_, dot_);
    ops_.axpby(T{1}, dot_, T{1}, dot);
    pick(y);
    ops_.axpby(T{1}, sums_, T{1}, picked_);
    put_back(y);
  }

 private:
  void pick(DeviceSpan<const T> vector) { gather(vector, rows_, picked_.span(), stream_); }
  void put_back(DeviceSpan<T> vector) { scatter_unique(picked_, rows_, vector, stream_); }

  Stream stream_;
  SpmvPlan<T, Gpu> plan_;
  VectorOps<T, Gpu> ops_;
  DeviceBuffer<std::int32_t> rows_;
  DeviceBuffer<T> picked_;
  DeviceBuffer<T> sums_;
  DeviceBuffer<T> dot_;
};

}  // namespace tamis::mpi::detail
