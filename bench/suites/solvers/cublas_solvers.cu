#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bench/suites/solvers/cublas_solvers.hpp"
#include "src/runtime/cuda.hpp"
#include "src/runtime/host_device.hpp"

namespace tamis::bench {
namespace {

struct CgScalars {
  double rr, rr_before, p_ap, alpha, minus_alpha, beta, one;
};

__global__ void find_alpha(CgScalars* s) {
  s->alpha = s->rr / s->p_ap;
  s->minus_alpha = -s->alpha;
  s->rr_before = s->rr;
}

__global__ void find_beta(CgScalars* s) {
  s->beta = s->rr / s->rr_before;
  s->one = 1;
}

}  // namespace

CublasSolvers::CublasSolvers(DeviceSpan<const double> b, DeviceSpan<double> x, Gpu gpu)
    : b_(b),
      x_(x),
      stream_(gpu.stream),
      n_(static_cast<int>(b.size())),
      stride_(detail::ceil_div(b.size(), 32) * 32),
      vectors_(stride_ * (restart + 1), gpu),
      scalars_(sizeof(CgScalars) / sizeof(double), gpu),
      host_scalars_(gpu.stream, CUBLAS_POINTER_MODE_HOST),
      device_scalars_(gpu.stream, CUBLAS_POINTER_MODE_DEVICE) {}

void CublasSolvers::start(double* r) {
  fill_zero(x_, stream_);
  copy(b_.data(), r);
}
void CublasSolvers::multiply(const Product& a, const double* in, double* out) const {
  a.apply(1, {in, b_.size()}, 0, {out, b_.size()});
}
double CublasSolvers::dot(const double* u, const double* v) const {
  double result = 0;
  check(cublasDdot(host_scalars_, n_, u, 1, v, 1, &result));
  return result;
}
void CublasSolvers::axpy(double alpha, const double* u, double* v) const {
  check(cublasDaxpy(host_scalars_, n_, &alpha, u, 1, v, 1));
}
void CublasSolvers::scale(double alpha, double* u) const {
  check(cublasDscal(host_scalars_, n_, &alpha, u, 1));
}
void CublasSolvers::copy(const double* from, double* to) const {
  check(cublasDcopy(host_scalars_, n_, from, 1, to, 1));
}

void CublasSolvers::cg(const Product& a, int iterations) {
  double *r = vector(0), *p = vector(1), *ap = vector(2);
  start(r);
  copy(r, p);
  double rr = dot(r, r);
  for (int i = 0; i < iterations; ++i) {
    multiply(a, p, ap);
    const double alpha = rr / dot(p, ap);
    axpy(alpha, p, x_.data());
    axpy(-alpha, ap, r);
    const double rr_before = std::exchange(rr, dot(r, r));
    scale(rr / rr_before, p);
    axpy(1, r, p);
  }
}

void CublasSolvers::cg_with_device_scalars(const Product& a, int iterations, bool use_geam) {
  double *r = vector(0), *p = vector(1), *ap = vector(2);
  auto* s = reinterpret_cast<CgScalars*>(scalars_.data());
  cublasHandle_t blas = device_scalars_;
  start(r);
  copy(r, p);
  check(cublasDdot(blas, n_, r, 1, r, 1, &s->rr));
  for (int i = 0; i < iterations; ++i) {
    multiply(a, p, ap);
    check(cublasDdot(blas, n_, p, 1, ap, 1, &s->p_ap));
    find_alpha<<<1, 1, 0, stream_>>>(s);
    check(cublasDaxpy(blas, n_, &s->alpha, p, 1, x_.data(), 1));
    check(cublasDaxpy(blas, n_, &s->minus_alpha, ap, 1, r, 1));
    check(cublasDdot(blas, n_, r, 1, r, 1, &s->rr));
    find_beta<<<1, 1, 0, stream_>>>(s);
    if (use_geam) {
      check(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n_, 1, &s->beta, p, n_, &s->one, r, n_, p,
                        n_));
    } else {
      check(cublasDscal(blas, n_, &s->beta, p, 1));
      check(cublasDaxpy(blas, n_, &s->one, r, 1, p, 1));
    }
  }
  detail::check_launch("compute CG's scalars");
}

void CublasSolvers::bicgstab(const Product& a, int iterations) {
  double *r = vector(0), *p = vector(1), *v = vector(2), *t = vector(3);
  const double* shadow = b_.data();
  start(r);
  copy(r, p);
  double rho = dot(shadow, r);
  for (int i = 0; i < iterations; ++i) {
    multiply(a, p, v);
    const double alpha = rho / dot(shadow, v);
    axpy(-alpha, v, r);
    axpy(alpha, p, x_.data());
    multiply(a, r, t);
    const double omega = dot(t, r) / dot(t, t);
    axpy(omega, r, x_.data());
    axpy(-omega, t, r);
    dot(r, r);  // what a test for convergence needs
    const double rho_before = std::exchange(rho, dot(shadow, r));
    axpy(-omega, v, p);
    scale(rho / rho_before * alpha / omega, p);
    axpy(1, r, p);
  }
}

void CublasSolvers::gmres(const Product& a, int iterations) {
  using Column = std::array<double, restart + 1>;
  std::array<Column, restart> h{};
  Column cosines{}, sines{}, g{};
  start(vector(0));
  for (int done = 0; done < iterations; done += restart) {
    if (done > 0) {
      copy(b_.data(), vector(0));
      a.apply(-1, x_, 1, {vector(0), b_.size()});
    }
    const auto normalize = [&](double* v) {
      const double norm = std::sqrt(dot(v, v));
      scale(1 / norm, v);
      return norm;
    };
    const auto rotate = [&](Column& column, int k) {
      const double upper = cosines[k] * column[k] + sines[k] * column[k + 1];
      column[k + 1] = cosines[k] * column[k + 1] - sines[k] * column[k];
      column[k] = upper;
    };
    g = {normalize(vector(0))};
    const int steps = std::min(restart, iterations - done);
    for (int j = 0; j < steps; ++j) {
      multiply(a, vector(j), vector(j + 1));
      for (int k = 0; k <= j; ++k) {
        h[j][k] = dot(vector(k), vector(j + 1));
        axpy(-h[j][k], vector(k), vector(j + 1));
      }
      h[j][j + 1] = normalize(vector(j + 1));
      for (int k = 0; k < j; ++k) rotate(h[j], k);
      const double pivot = std::hypot(h[j][j], h[j][j + 1]);
      cosines[j] = h[j][j] / pivot;
      sines[j] = h[j][j + 1] / pivot;
      rotate(h[j], j);
      rotate(g, j);
    }
    for (int j = steps - 1; j >= 0; --j) {
      for (int k = j + 1; k < steps; ++k) g[j] -= h[k][j] * g[k];
      g[j] /= h[j][j];
      axpy(g[j], vector(j), x_.data());
    }
  }
}

}  // namespace tamis::bench
