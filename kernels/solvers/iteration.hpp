// What a method is to a solver. In a cycle it solves A d = r from d = 0, and may leave anything in
// r. It only enqueues work: its passes decide when to stop, and do nothing from then on.
#pragma once

#include <memory>
#include <optional>

#include "kernels/preconditioners/preconditioner.hpp"
#include "kernels/solvers/progress.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/methods.hpp"

namespace tamis::detail {

/// In place of the preconditioner's turn in a step, where its passes have applied it.
struct AlreadyFused {
  TAMIS_HOST_DEVICE void operator()(const void* /*v*/, void* /*z*/) const {}
};

template <Scalar T, class Where>
class Iteration {
 public:
  using V = DeviceScalar<T>;

  Iteration(VectorSpace<T, Where>& vectors, const BoundPreconditioner<T, Where>& preconditioner)
      : space(vectors), m(preconditioner) {}
  virtual ~Iteration() = default;

  /// The steps of a cycle, if they differ from one another; nothing if all are alike, without end.
  virtual std::optional<int> cycle_length() const { return std::nullopt; }
  virtual void open() = 0;
  virtual void step(int j) = 0;
  /// With a fused M, the same steps many to a launch, if that can be. Allocates and synchronises.
  virtual PersistentSteps persistent_steps() { return {}; }
  /// Completes d. Between steps that are all alike, it may be given a copy of d to complete.
  virtual void close(V* /*correction*/) {}

  /// z = M v, unless M is fused. A costly M is skipped once the cycle has halted.
  void precondition(const V* v, V* z) const {
    m.apply_unless(reinterpret_cast<const std::int64_t*>(&progress->halt), space, v, z);
  }

  /// Multiplies r by `scale`, clears d, and opens a cycle.
  void begin_cycle(double scale, const Progress& start);
  /// Copies the progress to where the host can read it.
  void publish(Progress* mailbox);
  /// Between steps that are all alike: out = the x that `end_cycle` would give now.
  void write_iterate(double scale, const V* x, V* out);
  /// Closes the cycle. Then x += d / scale, after x is copied to `backup`, if there is one. If an
  /// iterate was kept, it likewise becomes a whole x.
  void end_cycle(double scale, bool has_kept, V* x, V* backup);

  VectorSpace<T, Where>& space;
  const BoundPreconditioner<T, Where>& m;
  Progress* const progress = space.template allocate<Progress>(1);
  V* const d = space.new_vector();
  V* r = nullptr;
  V* kept = nullptr;   ///< an earlier d, in a method whose residual can rise
  V* spare = nullptr;  ///< like d, free between cycles
};

// Each kind of `Method` has one of these. The arguments must outlive the result.

template <Scalar T, class Where>
std::unique_ptr<Iteration<T, Where>> make_iteration(Cg settings, VectorSpace<T, Where>& space,
                                                    const BoundPreconditioner<T, Where>& m);
template <Scalar T, class Where>
std::unique_ptr<Iteration<T, Where>> make_iteration(Bicgstab settings, VectorSpace<T, Where>& space,
                                                    const BoundPreconditioner<T, Where>& m);
template <Scalar T, class Where>
std::unique_ptr<Iteration<T, Where>> make_iteration(Gmres settings, VectorSpace<T, Where>& space,
                                                    const BoundPreconditioner<T, Where>& m);
template <Scalar T, class Where>
std::unique_ptr<Iteration<T, Where>> make_iteration(Minres settings, VectorSpace<T, Where>& space,
                                                    const BoundPreconditioner<T, Where>& m);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE_ITERATION(T, Settings)               \
  template std::unique_ptr<Iteration<T, Side>> make_iteration( \
      Settings, VectorSpace<T, Side>&, const BoundPreconditioner<T, Side>&);

/// Defines `make_iteration` for `Settings`, as making a `Class<T, Where>` from its arguments.
#define TAMIS_DEFINE_ITERATION(Settings, Class)                                                  \
  template <Scalar T, class Where>                                                               \
  std::unique_ptr<Iteration<T, Where>> make_iteration(                                           \
      Settings settings, VectorSpace<T, Where>& space, const BoundPreconditioner<T, Where>& m) { \
    return std::make_unique<Class<T, Where>>(settings, space, m);                                \
  }                                                                                              \
  TAMIS_FOR_EACH_SCALAR_WITH(TAMIS_INSTANTIATE_ITERATION, Settings)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tamis::detail
