// What the rest of the library may ask of a plan, and its users may not.
#pragma once

#include "kernels/backend/scalar.hpp"
#include "src/spmv/gpu/workspace.hpp"

namespace tamis::detail {

template <class V>
struct Region;
template <Scalar T>
using RegionOf = Region<DeviceScalar<T>>;

struct PlanInternals {
  /// The region that holds the whole matrix as slices and codes alone, or null.
  template <Scalar T>
  static const RegionOf<T>* sole_slices(const SpmvPlan<T, Gpu>& plan);
  template <Scalar T>
  static const RegionOf<T>* sole_slices(const SpmvPlan<T, Cpu>& /*plan*/) {
    return nullptr;
  }

  /// Sends the later products of the plan's own workspace to `stream`. The caller itself keeps them
  /// in order, and puts them before the plan's destruction.
  template <Scalar T>
  static void send_to(Stream stream, const SpmvPlan<T, Gpu>& plan) {
    plan.own_workspace().state_->of_products = stream;
  }
};

}  // namespace tamis::detail
