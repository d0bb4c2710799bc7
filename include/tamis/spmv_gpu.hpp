// The plan on the GPU.
#pragma once

#include <memory>

#include "tamis/spmv_fwd.hpp"

namespace tamis {
namespace detail {
struct WorkspaceState;
struct PlanInternals;
}  // namespace detail

/// The scratch memory for one plan's products on one stream. Threads may share it; graphs that
/// share it must not run at once. Move-only.
class SpmvWorkspace {
  template <Scalar T, class Where>
  friend class SpmvPlan;
  friend struct detail::PlanInternals;
  explicit SpmvWorkspace(std::unique_ptr<detail::WorkspaceState> state);
  detail::Hidden<detail::WorkspaceState> state_;
};

/// y = alpha A x + beta y on a stream, with the same bits every time. Move-only.
template <Scalar T>
class SpmvPlan<T, Gpu> : public detail::PlanFacts<Gpu> {
 public:
  /// Checks the matrix and packs a copy of it on the device. Allocates and synchronises. Throws
  /// ArgumentError (also for 2^31 or more rows, columns, entries in one row, or entries to
  /// transpose), OutOfMemoryError or NoDeviceError.
  template <Index Idx>
  SpmvPlan(DeviceCsrView<T, Idx> matrix, Gpu gpu, PlanOptions options = {});
  template <Index Idx>
  SpmvPlan(CsrView<T, Idx> matrix, Gpu gpu, PlanOptions options = {})
      : SpmvPlan(to_device(matrix, gpu).view(), gpu, options) {}
  template <Index Idx, class From>
  SpmvPlan(const Csr<T, Idx, From>& matrix, Gpu gpu, PlanOptions options = {})
      : SpmvPlan(matrix.view(), gpu, options) {}

  /// Enqueues the product on the plan's stream. Never allocates or synchronises, so it can be
  /// captured in a graph. Throws ArgumentError for wrong lengths, or if x overlaps y.
  void apply(T alpha, DeviceSpan<const T> x, T beta, DeviceSpan<T> y) const {
    apply(alpha, x, beta, y, own_workspace());
  }
  /// y = A x.
  void apply(DeviceSpan<const T> x, DeviceSpan<T> y) const { apply(T{1}, x, T{0}, y); }

  /// Y = alpha A X + beta Y. Also throws ArgumentError if a view doesn't fit its span.
  void apply(T alpha, MultiVectorView<const T, Gpu> x, T beta, MultiVectorView<T, Gpu> y) const {
    apply(alpha, x, beta, y, own_workspace());
  }
  /// y = A x, and then `dot[0]` = conj(w) . y, in the same pass. w may be x; nothing else overlaps.
  void apply_dot(DeviceSpan<const T> x, DeviceSpan<T> y, DeviceSpan<const T> w,
                 DeviceSpan<T> dot) const {
    apply_dot(x, y, w, dot, own_workspace());
  }

  /// Enqueues taking new values, in the order of the matrix that the plan was made from. Never
  /// allocates or synchronises; earlier graphs stay valid, but no product on another stream may
  /// overlap it. Throws ArgumentError for a wrong length, or without `changing_values`.
  void update_values(DeviceSpan<const T> values);

  /// Enqueues a copy of the values as they are now, in that same order. Throws as `update_values`
  /// does.
  void values(DeviceSpan<T> out) const;

  /// Enqueues a copy of the main diagonal, with 0 where the matrix has no entry. Throws
  /// ArgumentError unless `out` has min(rows, cols) elements.
  void diagonal(DeviceSpan<T> out) const;

  /// What `apply` needs to run on another stream. Allocates; doesn't synchronise. The plan and the
  /// workspace may be destroyed in either order, with products still enqueued.
  SpmvWorkspace make_workspace(Stream stream) const;
  /// As above, on the workspace's stream. Throws ArgumentError for another plan's workspace.
  void apply(T alpha, DeviceSpan<const T> x, T beta, DeviceSpan<T> y,
             SpmvWorkspace& workspace) const;
  void apply(T alpha, MultiVectorView<const T, Gpu> x, T beta, MultiVectorView<T, Gpu> y,
             SpmvWorkspace& workspace) const;
  void apply_dot(DeviceSpan<const T> x, DeviceSpan<T> y, DeviceSpan<const T> w, DeviceSpan<T> dot,
                 SpmvWorkspace& workspace) const;

 private:
  friend struct detail::PlanInternals;
  SpmvWorkspace& own_workspace() const;

  struct State;
  detail::Hidden<State> state_;
};

}  // namespace tamis
