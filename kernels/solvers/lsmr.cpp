// LSMR (Fong and Saunders, 2011), in that paper's names. Vectors u and v make A bidiagonal, two
// rotations in each step minimise |A^H r|, and a third gives |r|.
#include "kernels/solvers/lsmr.hpp"

#include "kernels/backend/run_pass.hpp"

namespace tamis::detail {
namespace passes {

struct Givens {
  double cosine;
  double sine;
  double length;

  TAMIS_HOST_DEVICE static Givens of(double a, double b) {
    const double length = std::hypot(a, b);
    return {a / length, b / length, length};
  }
};

struct LsmrScalars {
  double alpha, beta;
  double u_norm;  ///< u is stored with a norm near 1, as the exact one comes too late
  double alpha_bar, rho, zeta, zeta_bar;
  Givens bar;
  double beta_dot, beta_ddot, rho_dot, tau_tilde, theta_tilde;
  double h_bar_factor, h_factor, step;
  double residual_unit, cosines_unit;  ///< turn the method's norms into the caller's measures
  double estimate;

  TAMIS_HOST_DEVICE void open(double first_residual, double first_cosines) {
    alpha_bar = alpha;
    zeta_bar = alpha * beta;
    beta_ddot = beta;
    rho = rho_dot = 1;
    bar = {1, 0, 1};
    zeta = beta_dot = tau_tilde = theta_tilde = h_bar_factor = h_factor = step = 0;
    residual_unit = first_residual / beta;
    cosines_unit = first_cosines / alpha;
  }

  TAMIS_HOST_DEVICE void rotate() {
    const Givens first = Givens::of(alpha_bar, beta);
    const double theta = first.sine * alpha;
    const double theta_bar = bar.sine * first.length;
    const double zeta_before = zeta;
    h_bar_factor = theta_bar / rho * (first.length / bar.length);
    alpha_bar = first.cosine * alpha;
    rho = first.length;
    bar = Givens::of(bar.cosine * rho, theta);
    zeta = bar.cosine * zeta_bar;
    zeta_bar *= -bar.sine;
    step = zeta / rho / bar.length;
    h_factor = theta / rho;

    const Givens tilde = Givens::of(rho_dot, theta_bar);
    beta_dot = tilde.cosine * first.cosine * beta_ddot - tilde.sine * beta_dot;
    beta_ddot *= -first.sine;
    tau_tilde = (zeta_before - theta_tilde * tau_tilde) / tilde.length;
    theta_tilde = tilde.sine * bar.length;
    rho_dot = tilde.cosine * bar.length;
    const double residual =
        std::hypot(beta_dot - (zeta - theta_tilde * tau_tilde) / rho_dot, beta_ddot);
    estimate = std::fmin(residual_unit * residual, cosines_unit * magnitude(zeta_bar) / residual);
  }
};

/// The part that all of these passes share.
template <class V>
struct LsmrPass : Pass<V> {
  using Sums = double;
  Progress* progress;
  LsmrScalars* shared;
  bool opens_cycle;

  TAMIS_HOST_DEVICE static RealPart<V> ratio(double a, double b) {
    return as<RealPart<V>>(b != 0 ? a / b : 0);
  }
};

/// beta u = A z - alpha u
template <class V>
struct LsmrLeft : LsmrPass<V> {
  const V* az;
  V* u;
  RealPart<V> scale = 1;
  RealPart<V> of_u = 0;

  TAMIS_HOST_DEVICE bool start() {
    if (!this->opens_cycle) {
      scale = as<RealPart<V>>(normalizer<V>(this->shared->alpha));
      of_u = this->ratio(scale * this->shared->alpha, this->shared->u_norm);
    }
    return this->progress->running();
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, double& uu) const {
    const auto us = scale * at.load(az) - of_u * load_if(!this->opens_cycle, at, u);
    at.store(u, us);
    uu += squared_norm(us);
  }
  TAMIS_HOST_DEVICE void finish(double uu) const {
    this->shared->u_norm = std::sqrt(uu);
    this->shared->beta = std::sqrt(uu) / scale;
  }
};

/// t = A^H u - beta v, in place. Its norm is alpha.
template <class V>
struct LsmrRight : LsmrPass<V> {
  static constexpr bool backwards = true;
  double first_residual;
  double first_cosines;
  Scaling<V> scaling;
  const V* v;
  V* t;
  RealPart<V> of_t = 0;
  RealPart<V> beta = 0;

  TAMIS_HOST_DEVICE bool start() {
    of_t = this->ratio(1, this->shared->u_norm);
    beta = as<RealPart<V>>(this->shared->beta);
    return this->progress->running();
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, double& tt) const {
    const auto ts =
        of_t * (scaling.load(at) * at.load(t)) - beta * load_if(!this->opens_cycle, at, v);
    at.store(t, ts);
    tt += squared_norm(ts);
  }
  TAMIS_HOST_DEVICE void finish(double tt) const {
    LsmrScalars s = *this->shared;
    s.alpha = std::sqrt(tt);
    this->opens_cycle ? s.open(first_residual, first_cosines) : s.rotate();
    *this->shared = s;
    if (!is_finite(s.alpha + s.beta)) {
      this->progress->halt = Halt::non_finite;
    } else if (!is_finite(s.step + s.cosines_unit)) {
      this->progress->halt = Halt::breakdown;
    }
  }
};

/// v = t / alpha, z = `scaling` v, and the next directions and d.
template <class V>
struct LsmrAdvance : LsmrPass<V> {
  Scaling<V> scaling;
  const V* t;
  V* v;
  V* z;
  V* h;
  V* h_bar;
  V* d;
  RealPart<V> of_t = 0, h_bar_factor = 0, h_factor = 0, step = 0;

  TAMIS_HOST_DEVICE bool start() {
    of_t = this->ratio(1, this->shared->alpha);
    h_bar_factor = as<RealPart<V>>(this->shared->h_bar_factor);
    h_factor = as<RealPart<V>>(this->shared->h_factor);
    step = as<RealPart<V>>(this->shared->step);
    return this->progress->running();
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, double& dd) const {
    const auto vs = of_t * at.load(t);
    const auto zs = scaling.load(at) * vs;
    const auto hs = load_if(!this->opens_cycle, at, h);
    const auto h_bars = hs - h_bar_factor * load_if(!this->opens_cycle, at, h_bar);
    const auto ds = at.load(d) + step * h_bars;
    if (scaling.exists()) at.store(z, zs);
    at.store(v, vs);
    at.store(h, zs - h_factor * hs);
    at.store(h_bar, h_bars);
    at.store(d, ds);
    dd += squared_norm(ds);
  }
  TAMIS_HOST_DEVICE void finish(double dd) const {
    if (std::isnan(dd)) {
      this->progress->halt = Halt::non_finite;
    } else if (!this->opens_cycle) {
      this->progress->count_iteration(this->shared->estimate);
    }
  }
};

}  // namespace passes

template <Scalar T, class Where>
LsmrIteration<T, Where>::LsmrIteration(SpacesOfMatrix<T, Where>& a,
                                       const BoundPreconditioner<T, Where>& scaling)
    : Base(a.columns, scaling), a_(a), s_(space.template allocate<passes::LsmrScalars>(1)) {
  r = a.in_columns;
}

template <Scalar T, class Where>
void LsmrIteration<T, Where>::step(int /*j*/) {
  a_.apply(z_, a_.in_rows);
  advance(false);
}

template <Scalar T, class Where>
void LsmrIteration<T, Where>::advance(bool opens_cycle) {
  const passes::LsmrPass<V> scalars{{}, progress, s_, opens_cycle};
  V* t = a_.in_columns;
  a_.rows.redirect(space.on(), [&] { a_.rows.run(passes::LsmrLeft<V>{scalars, a_.in_rows, u_}); });
  a_.apply_adjoint(u_, t);
  space.run(passes::LsmrRight<V>{scalars, first_residual, first_cosines, m.scaling, v_, t});
  space.run(passes::LsmrAdvance<V>{scalars, m.scaling, t, v_, z_, h_, h_bar_, d});
}

#define TAMIS_INSTANTIATE(T) template class LsmrIteration<T, Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
