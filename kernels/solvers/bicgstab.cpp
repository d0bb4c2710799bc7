// BiCGSTAB, preconditioned on the right: y = M p, v = A y, z = M s, t = A z. s takes the place of
// r. Beside the two products an iteration moves 17 vectors, or 22 with Jacobi.
#include "kernels/backend/run_pass.hpp"
#include "kernels/solvers/iteration.hpp"
#include "kernels/solvers/persistent/persistent.hpp"

namespace tamis::detail {
namespace passes {

template <class V>
struct BicgstabScalars {
  V shadow_v;   ///< shadow . v
  Wide<V> rho;  ///< shadow . r
  double shadow_norm;
  V alpha;
  V beta;
  V omega;
  bool keep;  ///< d is set aside before the full step

  TAMIS_HOST_DEVICE V step_length() const { return as<V>(rho / widen(shadow_v)); }
};

/// The part that all of these passes share.
template <class V>
struct BicgstabPass : Pass<V> {
  Progress* progress;
  BicgstabScalars<V>* shared;
  BicgstabScalars<V> s{};

  TAMIS_HOST_DEVICE bool start() {
    s = *shared;
    return progress->running();
  }
  TAMIS_HOST_DEVICE void stop(Halt why) const { progress->halt = why; }
};

/// shadow = r
template <class V>
struct BicgstabOpen : Pass<V> {
  using Sums = double;
  BicgstabScalars<V>* shared;
  const V* r;
  V* shadow;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& rr) const {
    const auto rs = at.load(r);
    at.store(shadow, rs);
    rr += squared_norm(rs);
  }
  TAMIS_HOST_DEVICE void finish(Sums rr) const {
    *shared = {V{}, as<Wide<V>>(rr), std::sqrt(rr), V{}, V{}, V{}, false};
  }
};

/// p = r + beta (p - omega v), and y if the preconditioner is fused.
template <class V>
struct BicgstabDirection : BicgstabPass<V> {
  Scaling<V> scaling;
  const V* r;
  const V* v;
  V* p;
  V* y;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const BicgstabScalars<V>& now = this->s;
    const bool started = now.beta != V{};
    const auto factors = scaling.load(at);
    const auto ps =
        at.load(r) + now.beta * (load_if(started, at, p) - now.omega * load_if(started, at, v));
    if (scaling.exists()) at.store(y, factors * ps);
    at.store(p, ps);
  }
};

/// s = r - alpha v, and z if the preconditioner is fused.
template <class V>
struct BicgstabHalfStep : BicgstabPass<V> {
  static constexpr bool backwards = true;
  Scaling<V> scaling;
  const V* v;
  V* r;
  V* z;
  V alpha{};

  TAMIS_HOST_DEVICE bool start() {
    const bool running = BicgstabPass<V>::start();
    alpha = this->s.step_length();
    if (!is_finite(alpha)) alpha = V{};  // The next pass reports it.
    return running;
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const auto factors = scaling.load(at);
    const auto ss = at.load(r) - alpha * at.load(v);
    if (scaling.exists()) at.store(z, factors * ss);
    at.store(r, ss);
  }
};

/// omega = t . s / t . t; or 0 if the half step has converged, where that may be 0 / 0.
template <class V>
struct BicgstabOmega : BicgstabPass<V> {
  struct Sums {
    Wide<V> ts;
    double tt;
    double ss;
  };
  static constexpr bool backwards = true;
  const V* r;
  const V* t;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto ss = at.load(r);
    const auto ts = at.load(t);
    sums.ts += dot(ts, ss);
    sums.tt += squared_norm(ts);
    sums.ss += squared_norm(ss);
  }
  TAMIS_HOST_DEVICE void finish(const Sums& totals) const {
    if (!is_finite(this->s.shadow_v) || !is_finite(totals.tt) || !is_finite(totals.ss)) {
      return this->stop(Halt::non_finite);
    }
    const V alpha = this->s.step_length();
    if (!is_finite(alpha)) return this->stop(Halt::breakdown);
    const V omega = as<V>(totals.ts / as<Wide<V>>(totals.tt));
    const bool converged = std::sqrt(totals.ss) <= this->progress->aim;
    this->shared->alpha = alpha;
    const bool descends = !converged && is_finite(omega);
    this->shared->omega = descends ? omega : V{};
    const double descent = descends ? magnitude(widen(omega)) * magnitude(totals.ts) : 0;
    this->shared->keep =
        this->progress->decide_to_keep(std::sqrt(greater_of(totals.ss - descent, 0)));
  }
};

/// d += alpha y + omega z; r = s - omega t; then r . r and shadow . r, and from them beta.
template <class V>
struct BicgstabFullStep : BicgstabPass<V> {
  struct Sums {
    Wide<V> rho;
    double rr;
  };
  const V* shadow;
  const V* y;
  const V* z;
  const V* t;
  V* r;
  V* d;
  V* kept;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const BicgstabScalars<V>& now = this->s;
    const auto shadows = at.load(shadow);
    const auto before = at.load(d);
    const auto ds = before + now.alpha * at.load(y) + now.omega * at.load(z);
    const auto rs = at.load(r) - now.omega * at.load(t);
    if (now.keep) at.store(kept, before);
    at.store(d, ds);
    at.store(r, rs);
    sums.rho += dot(shadows, rs);
    sums.rr += squared_norm(rs);
  }
  TAMIS_HOST_DEVICE void finish(const Sums& totals) const {
    const BicgstabScalars<V>& now = this->s;
    const double residual = std::sqrt(totals.rr);
    if (!is_finite(residual)) return this->stop(Halt::non_finite);
    if (!this->progress->count_iteration(residual)) return;
    const V beta = as<V>((totals.rho / now.rho) * (widen(now.alpha) / widen(now.omega)));
    const double negligible = squared(epsilon<V>) * now.shadow_norm * residual;
    // Past this, the rounding errors in d outweigh the residual that the cycle started from.
    const bool diverged = residual * epsilon<V> > 1;
    if (diverged || !is_finite(beta) || magnitude(totals.rho) <= negligible) {
      return this->stop(Halt::breakdown);
    }
    this->shared->rho = totals.rho;
    this->shared->beta = beta;
  }
};

}  // namespace passes

template <class V>
struct BicgstabStep {
  Progress* progress;
  passes::BicgstabScalars<V>* scalars;
  Scaling<V> scaling;
  V *r{}, *d{}, *kept{}, *shadow{}, *p{}, *v{}, *t{}, *y{}, *z{};

  TAMIS_HOST_DEVICE auto vectors() {
    return std::array{&r, &d, &kept, &shadow, &p, &v, &t, &y, &z};
  }

  TAMIS_SIDE_FOLLOWS_ARGUMENTS
  template <class Space, class Precondition = AlreadyFused>
  TAMIS_HOST_DEVICE void operator()(Space& space, Precondition precondition = {}) const {
    const passes::BicgstabPass<V> shared{{}, progress, scalars};
    // p = r + beta (p - omega v); y = M p; v = A y
    space.run(passes::BicgstabDirection<V>{shared, scaling, r, v, p, y});
    precondition(p, y);
    space.apply_dot(y, v, shadow, &scalars->shadow_v);
    // alpha = shadow.r / shadow.v; s = r - alpha v; z = M s; t = A z
    space.run(passes::BicgstabHalfStep<V>{shared, scaling, v, r, z});
    precondition(r, z);
    space.apply(z, t);
    // omega = t.s / t.t; d += alpha y + omega z; r = s - omega t
    space.run(passes::BicgstabOmega<V>{shared, r, t});
    space.run(passes::BicgstabFullStep<V>{shared, shadow, y, z, t, r, d, kept});
  }
};

template <Scalar T, class Where>
class BicgstabIteration final : public Iteration<T, Where> {
  using Base = Iteration<T, Where>;
  using Base::d, Base::kept, Base::m, Base::progress, Base::r, Base::space, Base::spare;
  using V = DeviceScalar<T>;

 public:
  BicgstabIteration(Bicgstab /*settings*/, VectorSpace<T, Where>& vectors,
                    const BoundPreconditioner<T, Where>& preconditioner)
      : Base(vectors, preconditioner) {
    step_ = {progress, space.template allocate<passes::BicgstabScalars<V>>(1), m.scaling};
    for (V** vector : {&step_.shadow, &step_.p, &step_.v, &step_.t, &step_.r, &step_.kept})
      *vector = space.new_vector();
    step_.d = d;
    step_.y = m.is_identity() ? step_.p : space.new_vector();
    step_.z = m.is_identity() ? step_.r : space.new_vector();
    r = step_.r;
    kept = step_.kept;
    spare = step_.t;
  }

  void open() override { space.run(passes::BicgstabOpen<V>{{}, step_.scalars, r, step_.shadow}); }
  void step(int /*j*/) override {
    step_(space, [this](const V* v, V* z) { this->precondition(v, z); });
  }
  PersistentSteps persistent_steps() override { return make_persistent(step_, space); }

 private:
  BicgstabStep<V> step_{};
};

TAMIS_DEFINE_ITERATION(Bicgstab, BicgstabIteration)

}  // namespace tamis::detail
