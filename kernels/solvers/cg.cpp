// Conjugate gradients. Beside the product an iteration moves 8 vectors, or 10 with Jacobi.
#include "kernels/backend/run_pass.hpp"
#include "kernels/solvers/iteration.hpp"
#include "kernels/solvers/persistent/persistent.hpp"

namespace tamis::detail {
namespace passes {

/// z is multiplied by `z_scale`, which keeps p near 1 whatever the scale of the preconditioner.
/// That changes no iterate.
template <class V>
struct CgScalars {
  V p_ap;             ///< p . A p
  RealPart<V> alpha;  ///< the step along p that d has yet to take
  bool keep;          ///< d is set aside before that step
  double rho;         ///< r . z
  RealPart<V> beta;
  RealPart<V> z_scale;

  // To tell a singular matrix from an indefinite one.
  double p_p;         ///< p . M^-1 p
  double least_step;  ///< along M r; its inverse is at most the largest eigenvalue of M A
  double least_rz;

  TAMIS_HOST_DEVICE RealPart<V> step_length() const {
    return as<RealPart<V>>(rho / real_part(p_ap));
  }
};

/// d += alpha p; p = z + beta p. The step of d waits until here, where p is read anyway. With no z,
/// this is the last step of a cycle that has halted.
template <class V>
struct CgDirection : Pass<V> {
  const Progress* progress;
  const CgScalars<V>* shared;
  Scaling<V> scaling;
  const V* z;  ///< before `scaling`
  V* p;
  V* d;
  V* kept;
  CgScalars<V> s{};

  TAMIS_HOST_DEVICE bool start() {
    s = *shared;
    return progress->running() || (z == nullptr && s.alpha != 0);
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const auto ps = load_if(s.alpha != 0 || s.beta != 0, at, p);  // A cycle opens with no p.
    const auto ds = at.load(d);
    const auto zs = scaling.load(at) * load_if(z != nullptr, at, z);
    if (s.keep) at.store(kept, ds);
    at.store(d, ds + s.alpha * ps);
    if (z != nullptr) at.store(p, s.z_scale * zs + s.beta * ps);
  }
};

/// r -= alpha A p, ahead of a preconditioner that can't be fused.
template <class V>
struct CgDescend : Pass<V> {
  const Progress* progress;
  const CgScalars<V>* shared;
  const V* ap;
  V* r;
  RealPart<V> alpha = 0;

  TAMIS_HOST_DEVICE bool start() {
    alpha = shared->step_length();
    return progress->running() && is_finite(alpha);
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    at.store(r, at.load(r) - alpha * at.load(ap));
  }
};

/// Which of an iteration's decisions follow from a pass over the residual.
struct CgStage {
  bool steps;  ///< judges the step along p by r . r
  bool turns;  ///< finds the next direction from r . z
  bool opens_cycle = false;
};

/// r -= alpha A p, if given `ap`; then r . r and r . z, and from them the next scalars.
template <class V>
struct CgResidual : Pass<V> {
  struct Sums {
    double rr;
    double rz;
  };
  static constexpr bool backwards = true;

  Progress* progress;
  CgScalars<V>* shared;
  CgStage stage;
  bool allow_indefinite;
  Scaling<V> scaling;
  const V* ap;
  const V* z;  ///< null if it is `scaling` times r
  V* r;
  RealPart<V> alpha = 0;

  TAMIS_HOST_DEVICE bool start() {
    const bool running = progress->running();
    if (stage.steps) alpha = shared->step_length();
    return running;
  }

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto z_or_factors = z != nullptr ? at.load(z) : scaling.load(at);
    const auto rs = at.load(r) - alpha * load_if(ap != nullptr, at, ap);
    const auto zs = z != nullptr ? z_or_factors : z_or_factors * rs;
    if (ap != nullptr) at.store(r, rs);
    sums.rr += squared_norm(rs);
    sums.rz += real_part(dot(rs, zs));
  }

  TAMIS_HOST_DEVICE void finish(Sums totals) const {
    // On copies, so that all the loads are in flight at once.
    CgScalars<V> s = stage.opens_cycle ? CgScalars<V>{} : *shared;
    CycleState cycle = *progress;
    const double residual = std::sqrt(totals.rr);
    if (stage.steps) cycle.halt = take_step(s, cycle, residual);
    if (stage.turns && cycle.running()) cycle.halt = turn(s, totals.rz, residual);
    *shared = s;
    static_cast<CycleState&>(*progress) = cycle;
  }

  TAMIS_HOST_DEVICE Halt take_step(CgScalars<V>& s, CycleState& cycle, double residual) const {
    s.alpha = 0;
    s.keep = false;
    const double p_ap = real_part(s.p_ap);
    if (!is_divisor(p_ap)) {
      const bool is_null = p_ap == 0 || (cycle.iterations > 0 && magnitude(p_ap) * s.least_step <=
                                                                     100 * epsilon<V> * s.p_p);
      return halt_for(p_ap, is_null);
    }
    if (!is_finite(alpha) || !is_finite(residual)) return Halt::non_finite;
    s.alpha = alpha;
    s.keep = cycle.decide_to_keep(residual);
    const double step = static_cast<double>(alpha) * s.z_scale;
    if (cycle.iterations == 0 || step < s.least_step) s.least_step = step;
    cycle.count_iteration(residual, progress->recent);
    return cycle.halt;
  }

  TAMIS_HOST_DEVICE Halt turn(CgScalars<V>& s, double rz, double residual) const {
    if (!is_divisor(rz)) return halt_for(rz, false);
    if (stage.opens_cycle || rz < s.least_rz) s.least_rz = rz;
    // r . z can grow by no more than the condition number.
    if (!allow_indefinite && rz * epsilon<V> > s.least_rz) return Halt::singular;
    const double z_scale = power_of_two<V>(exponent_of(residual) - exponent_of(rz));
    const double rho = z_scale * rz;
    const double beta = stage.opens_cycle ? 0 : rho / s.rho;
    s.z_scale = as<RealPart<V>>(z_scale);
    s.rho = rho;
    s.beta = as<RealPart<V>>(beta);
    s.p_p = z_scale * rho + beta * beta * s.p_p;
    return Halt::running;
  }

  /// Both p . A p and r . z are positive if A and the preconditioner are what CG needs.
  TAMIS_HOST_DEVICE bool is_divisor(double value) const {
    return is_finite(value) && (value > 0 || (allow_indefinite && value < 0));
  }

  TAMIS_HOST_DEVICE Halt halt_for(double divisor, bool is_null) const {
    if (!is_finite(divisor)) return Halt::non_finite;
    if (allow_indefinite) return Halt::breakdown;
    return is_null ? Halt::singular : Halt::indefinite;
  }
};

}  // namespace passes

template <class V>
struct CgStep {
  Progress* progress;
  passes::CgScalars<V>* scalars;
  Scaling<V> scaling;
  bool allow_indefinite;
  V *r, *d, *kept, *p, *ap;

  TAMIS_HOST_DEVICE auto vectors() { return std::array{&r, &d, &kept, &p, &ap}; }

  /// d += alpha p; p = z + beta p
  TAMIS_HOST_DEVICE passes::CgDirection<V> direction(const V* z) const {
    return {{}, progress, scalars, scaling, z, p, d, kept};
  }
  /// alpha = r.z / p.Ap; r -= alpha Ap; z = M r; beta = r.z / the r.z before
  TAMIS_HOST_DEVICE passes::CgResidual<V> residual(passes::CgStage stage, const V* descent,
                                                   const V* z) const {
    return {{}, progress, scalars, stage, allow_indefinite, scaling, descent, z, r};
  }

  TAMIS_SIDE_FOLLOWS_ARGUMENTS
  template <class Space>
  TAMIS_HOST_DEVICE void operator()(Space& space) const {
    space.run(direction(r));
    space.apply_dot(p, ap, p, &scalars->p_ap);
    space.run(residual({true, true}, ap, nullptr));
  }
};

template <Scalar T, class Where>
class CgIteration final : public Iteration<T, Where> {
  using Base = Iteration<T, Where>;
  using Base::d, Base::kept, Base::m, Base::progress, Base::r, Base::space, Base::spare;
  using V = DeviceScalar<T>;

 public:
  CgIteration(Cg settings, VectorSpace<T, Where>& vectors,
              const BoundPreconditioner<T, Where>& preconditioner)
      : Base(vectors, preconditioner) {
    auto* const scalars = space.template allocate<passes::CgScalars<V>>(1);
    V* const p = space.new_vector();
    for (V** vector : {&spare, &r, &kept}) *vector = space.new_vector();
    cg_ = {progress, scalars, m.scaling, settings.allow_indefinite, r, d, kept, p, spare};
  }

  void open() override {
    m.apply_in(space, r, z_);
    space.run(cg_.residual({false, true, true}, nullptr, z_));
  }

  void step(int /*j*/) override {
    if (m.is_fused()) return cg_(space);
    space.run(cg_.direction(z_));
    space.apply_dot(cg_.p, cg_.ap, cg_.p, &cg_.scalars->p_ap);
    // A sum before M tells whether M is still needed. Among processes it would cost more than that.
    const bool steps_first = m.can_skip() && !space.is_distributed();
    if (steps_first) {
      space.run(cg_.residual({true, false}, cg_.ap, nullptr));
    } else {
      space.run(passes::CgDescend<V>{{}, progress, cg_.scalars, cg_.ap, r});
    }
    this->precondition(r, z_);
    space.run(cg_.residual({!steps_first, true}, nullptr, z_));
  }

  PersistentSteps persistent_steps() override { return make_persistent(cg_, space); }

  void close(V* correction) override {
    // d += alpha p
    space.run(
        passes::CgDirection<V>{{}, progress, cg_.scalars, {}, nullptr, cg_.p, correction, kept});
  }

 private:
  CgStep<V> cg_{};
  V* z_ = m.is_fused() ? nullptr : space.new_vector();
};

TAMIS_DEFINE_ITERATION(Cg, CgIteration)

}  // namespace tamis::detail
