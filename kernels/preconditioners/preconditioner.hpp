// A preconditioner as a solver holds it: an Operator, with `apply` and `update`.
#pragma once

#include <utility>

#include "kernels/vector/vector_space.hpp"
#include "src/runtime/arguments.hpp"
#include "tamis/preconditioners.hpp"

namespace tamis::detail {

/// A diagonal preconditioner, which the methods fuse into their own passes; or none.
template <class V>
struct Scaling {
  const V* factors = nullptr;

  TAMIS_HOST_DEVICE bool exists() const { return factors != nullptr; }
  template <class At>
  TAMIS_HOST_DEVICE auto load(At at) const {
    return exists() ? at.load(factors) : At::Values::generate([](int) { return as<V>(1.0); });
  }
};

/// With no `apply` it is fused, and is its `scaling` alone.
template <Scalar T, class Where>
struct BoundPreconditioner : Operator<T, Where> {
  using V = DeviceScalar<T>;

  Scaling<V> scaling{};
  /// `update` takes no values, but looks at the solver's matrix. It must come before any `apply`,
  /// and may change what that enqueues.
  bool reads_matrix = false;
  decltype(Operator<T, Where>::apply) keeps_factors{};  ///< alive, where they are another's

  bool is_fused() const { return !this->apply; }
  bool is_identity() const { return is_fused() && !scaling.exists(); }

  /// z = M r, unless M is fused.
  void apply_in(const VectorSpace<T, Where>& space, const V* r, V* z) const {
    if (!is_fused()) this->apply(space.span(r), space.span(z), space.on());
  }

  bool can_skip() const {
    const auto* own = this->apply.template target<OwnLaunches<T, Where>>();
    return own != nullptr && own->unless;
  }
  /// The same, but it may do nothing if `*stop` isn't 0 when its turn comes.
  void apply_unless(const std::int64_t* stop, const VectorSpace<T, Where>& space, const V* r,
                    V* z) const {
    if (!can_skip()) return apply_in(space, r, z);
    this->apply.template target<OwnLaunches<T, Where>>()->unless(space.span(r), space.span(z), stop,
                                                                 space.on());
  }
};

/// Whether a preconditioner can follow the matrix of that hash, which is 0 if it never changes.
template <Scalar T, class Where>
bool takes_values_of(const Operator<T, Where>& m, std::uint64_t pattern_hash) {
  return m.update && pattern_hash != 0 && (m.pattern_hash == 0 || m.pattern_hash == pattern_hash);
}

// Each kind of `Preconditioner` has one of these. `space` must outlive the result.

template <Scalar T, class Where>
BoundPreconditioner<T, Where> bind_to(VectorSpace<T, Where>& space, Jacobi settings);

template <Scalar T, class Where>
BoundPreconditioner<T, Where> bind_to(VectorSpace<T, Where>& space, Chebyshev settings);

template <Scalar T, class Where>
BoundPreconditioner<T, Where> bind_to(VectorSpace<T, Where>& /*space*/, NoPreconditioner) {
  return {};
}

template <Scalar T, class Where>
BoundPreconditioner<T, Where> bind_to(VectorSpace<T, Where>& space, const Operator<T, Where>& own) {
  if (!own.apply) throw ArgumentError("the preconditioner has no `apply`");
  require_square(own.size, own.cols.value_or(own.size));
  require_length("the preconditioner", own.size, space.size());
  BoundPreconditioner<T, Where> bound{own};
  const auto* launches = own.apply.template target<OwnLaunches<T, Where>>();
  if (launches != nullptr && launches->factors != nullptr) {
    bound.scaling = {launches->factors};
    bound.keeps_factors = std::exchange(bound.apply, nullptr);
  }
  return bound;
}

}  // namespace tamis::detail
