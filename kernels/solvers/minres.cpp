// MINRES (Paige and Saunders, 1975). Lanczos vectors q, with z = M q and q . z = 1, make A
// tridiagonal, and a rotation in each step keeps that triangular. The method minimises r . M r, so
// r itself is updated too, for the plain norm. Beside the product an iteration moves 15 vectors.
#include "kernels/backend/run_pass.hpp"
#include "kernels/solvers/iteration.hpp"
#include "kernels/solvers/persistent/persistent.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {
namespace passes {

template <class V>
struct MinresScalars {
  V alpha;      ///< z . A z
  double beta;  ///< between the two latest q
  double next_beta;
  double m_scale;  ///< brings M near 1 and makes it positive, which changes no iterate
  std::int64_t steps;

  // The last rotation, and what it leaves in the next column and of the right-hand side.
  double cosine;
  double sine;
  double near_entry;
  double far_entry;
  double rest;

  // w = (z - near w - far (the w before)) / pivot; d += step w
  double near;
  double far;
  double pivot;
  double step;

  // To tell when the matrix is singular.
  double largest_column;
  double reach[2];  ///< the sums of the last columns of the triangle's inverse, with random signs
};

/// The latest vector of a three-term recurrence, and the one before, which the next replaces.
template <class V>
struct LastTwo {
  V* latest;
  V* before;

  TAMIS_HOST_DEVICE LastTwo after(std::int64_t steps) const {
    return steps % 2 == 0 ? *this : LastTwo{before, latest};
  }
};

/// Jacobi must be definite, though the diagonal isn't.
template <class V, class At>
TAMIS_HOST_DEVICE auto load_sizes(Scaling<V> scaling, At at) {
  const auto factors = scaling.load(at);
  return At::Values::generate([&](int i) { return as<V>(std::fabs(real_part(factors[i]))); });
}

/// t -= alpha q + beta (the q before), ahead of a preconditioner that can't be fused.
template <class V>
struct MinresOrthogonalize : Pass<V> {
  Progress* progress;
  MinresScalars<V>* shared;
  LastTwo<V> q;
  V* t;
  RealPart<V> alpha = 0;
  RealPart<V> beta = 0;

  TAMIS_HOST_DEVICE bool start() {
    alpha = real_part(shared->alpha);
    beta = as<RealPart<V>>(shared->beta);
    q = q.after(shared->steps);
    return progress->running();
  }
  template <class At>
  TAMIS_HOST_DEVICE auto orthogonalize(At at) const {
    const auto ts =
        at.load(t) - alpha * at.load(q.latest) - beta * load_if(beta != 0, at, q.before);
    at.store(t, ts);
    return ts;
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    orthogonalize(at);
  }
};

/// The same if M is fused; then t . M t, and from it the step's rotation.
template <class V>
struct MinresRotate : MinresOrthogonalize<V> {
  struct Sums {
    double tt;
    double ty;
  };
  static constexpr bool backwards = true;
  bool opens_cycle;
  Scaling<V> scaling;
  const V* y;  ///< M t; null if M is fused

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto y_or_sizes = y != nullptr ? at.load(y) : load_sizes(scaling, at);
    const auto ts = y != nullptr || opens_cycle ? at.load(this->t) : this->orthogonalize(at);
    sums.tt += squared_norm(ts);
    sums.ty += real_part(dot(ts, y != nullptr ? y_or_sizes : y_or_sizes * ts));
  }

  TAMIS_HOST_DEVICE void finish(Sums totals) const {
    MinresScalars<V> s = opens_cycle ? MinresScalars<V>{} : *this->shared;
    this->progress->halt = !is_finite(totals.ty) ? Halt::non_finite
                           : opens_cycle         ? open(s, totals)
                                                 : rotate(s, s.m_scale * totals.ty);
    *this->shared = s;
  }

  TAMIS_HOST_DEVICE static Halt open(MinresScalars<V>& s, Sums totals) {
    if (totals.ty == 0) return Halt::indefinite;
    const double root = normalizer<V>(std::sqrt(magnitude(totals.ty) / totals.tt));
    s.m_scale = std::copysign(root * root, totals.ty);
    s.rest = s.next_beta = std::sqrt(s.m_scale * totals.ty);
    s.cosine = -1;
    s.steps = -1;
    return Halt::running;
  }

  TAMIS_HOST_DEVICE static Halt rotate(MinresScalars<V>& s, double beta_squared) {
    if (beta_squared < 0) return Halt::indefinite;
    const double diagonal = real_part(s.alpha);
    const double below = s.next_beta = std::sqrt(beta_squared);
    const double last = s.sine * s.near_entry - s.cosine * diagonal;
    s.near = s.cosine * s.near_entry + s.sine * diagonal;
    s.far = s.far_entry;
    s.pivot = std::hypot(last, below);
    s.largest_column = greater_of(s.largest_column, std::hypot(s.near, s.pivot));
    const double reach =
        ((hash(s.steps) & 1) != 0 ? 1 : -1) - s.near * s.reach[0] - s.far * s.reach[1];
    // The step would hold more rounding than the residual that it is to remove.
    const double noise = 4 * epsilon<V> * s.largest_column;
    if (s.pivot <= noise * greater_of(magnitude(reach), 1)) return Halt::singular;
    s.reach[1] = s.reach[0];
    s.reach[0] = reach / s.pivot;
    s.far_entry = s.sine * below;
    s.near_entry = -s.cosine * below;
    s.cosine = last / s.pivot;
    s.sine = below / s.pivot;
    s.step = s.cosine * s.rest;
    s.rest *= s.sine;
    return Halt::running;
  }
};

/// The next q and z from t; and, unless this opens the cycle, the next w, d and r.
template <class V>
struct MinresAdvance : Pass<V> {
  using Sums = double;
  using Real = RealPart<V>;
  Progress* progress;
  MinresScalars<V>* shared;
  Scaling<V> scaling;
  const V* t;
  const V* y;
  LastTwo<V> q;
  LastTwo<V> w;
  V* z;
  V* d;
  V* r;
  bool opens_cycle = false;
  Real q_of_t = 0, z_of_y = 0, w_of_z = 0, near = 0, far = 0, step = 0, r_of_r = 0, r_of_t = 0;

  TAMIS_HOST_DEVICE bool start() {
    const MinresScalars<V> s = *shared;
    const double inverse = s.next_beta > 0 ? 1 / s.next_beta : 0;
    opens_cycle = s.steps < 0;
    q = q.after(s.steps);
    w = w.after(s.steps);
    q_of_t = as<Real>(inverse);
    z_of_y = as<Real>(inverse * s.m_scale);
    w_of_z = as<Real>(1 / s.pivot);
    near = as<Real>(s.near / s.pivot);
    far = as<Real>(s.far / s.pivot);
    step = as<Real>(s.step);
    r_of_r = as<Real>(s.sine * s.sine);
    r_of_t = as<Real>(s.step / s.pivot);
    return progress->running();
  }

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& rr) const {
    const auto ts = at.load(t);
    const auto ys = y != nullptr ? at.load(y) : load_sizes(scaling, at) * ts;
    if (!opens_cycle) {
      const auto ws = w_of_z * at.load(z) - near * load_if(near != 0, at, w.latest) -
                      far * load_if(far != 0, at, w.before);
      const auto ds = at.load(d) + step * ws;
      const auto rs = r_of_r * at.load(r) - r_of_t * ts;
      at.store(w.before, ws);
      at.store(d, ds);
      at.store(r, rs);
      rr += squared_norm(rs);
    }
    at.store(q.before, q_of_t * ts);
    at.store(z, z_of_y * ys);
  }

  TAMIS_HOST_DEVICE void finish(Sums rr) const {
    ++shared->steps;
    if (opens_cycle) return;
    shared->beta = shared->next_beta;
    // If nothing is left of t, the basis holds the solution: the lucky breakdown.
    const bool is_exhausted = shared->beta <= 4 * epsilon<V> * shared->largest_column;
    if (!is_finite(rr)) {
      progress->halt = Halt::non_finite;
    } else if (progress->count_iteration(std::sqrt(rr)) && is_exhausted) {
      progress->halt = Halt::cycle_over;
    }
  }
};

}  // namespace passes

template <class V>
struct MinresStep {
  Progress* progress;
  passes::MinresScalars<V>* scalars;
  Scaling<V> scaling;
  V *r{}, *d{}, *t{}, *z{};
  passes::LastTwo<V> q{}, w{};

  TAMIS_HOST_DEVICE auto vectors() {
    return std::array{&r, &d, &t, &z, &q.latest, &q.before, &w.latest, &w.before};
  }

  /// Makes `next` the next Lanczos vector. y is M times it, or null if M is fused.
  TAMIS_SIDE_FOLLOWS_ARGUMENTS
  template <class Space>
  TAMIS_HOST_DEVICE void advance(Space& space, V* next, const V* y, bool opens_cycle) const {
    space.run(passes::MinresRotate<V>{{{}, progress, scalars, q, next}, opens_cycle, scaling, y});
    space.run(passes::MinresAdvance<V>{{}, progress, scalars, scaling, next, y, q, w, z, d, r});
  }

  /// t = A z - alpha q - beta (the q before)
  TAMIS_SIDE_FOLLOWS_ARGUMENTS
  template <class Space>
  TAMIS_HOST_DEVICE void operator()(Space& space) const {
    space.apply_dot(z, t, z, &scalars->alpha);
    advance(space, t, nullptr, false);
  }
};

template <Scalar T, class Where>
class MinresIteration final : public Iteration<T, Where> {
  using Base = Iteration<T, Where>;
  using Base::d, Base::m, Base::progress, Base::r, Base::space, Base::spare;
  using V = DeviceScalar<T>;

 public:
  MinresIteration(Minres /*settings*/, VectorSpace<T, Where>& vectors,
                  const BoundPreconditioner<T, Where>& preconditioner)
      : Base(vectors, preconditioner) {
    step_ = {progress, space.template allocate<passes::MinresScalars<V>>(1), m.scaling};
    for (V** vector : step_.vectors()) *vector = vector == &step_.d ? d : space.new_vector();
    r = step_.r;
    spare = step_.t;
  }

  void open() override {
    this->precondition(r, y_);
    step_.advance(space, r, y_, true);
  }

  void step(int /*j*/) override {
    if (m.is_fused()) return step_(space);
    space.apply_dot(step_.z, step_.t, step_.z, &step_.scalars->alpha);
    space.run(passes::MinresOrthogonalize<V>{{}, progress, step_.scalars, step_.q, step_.t});
    this->precondition(step_.t, y_);
    step_.advance(space, step_.t, y_, false);
  }

  PersistentSteps persistent_steps() override { return make_persistent(step_, space); }

 private:
  MinresStep<V> step_{};
  V* y_ = m.is_fused() ? nullptr : space.new_vector();
};

TAMIS_DEFINE_ITERATION(Minres, MinresIteration)

}  // namespace tamis::detail
