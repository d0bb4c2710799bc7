// The textbook methods, unpreconditioned, on a cuSPARSE product and cuBLAS.
#pragma once

#include "bench/suites/solvers/cublas.hpp"
#include "tamis/buffer.hpp"
#include "tamis/kernel.hpp"

namespace tamis::bench {

/// Each method runs a given number of iterations from x = 0. None tests for convergence, computes a
/// true residual or allocates.
class CublasSolvers {
 public:
  using Product = SpmvKernel<double, Gpu>;
  static constexpr int restart = 30;

  CublasSolvers(DeviceSpan<const double> b, DeviceSpan<double> x, Gpu gpu);

  // As usually written: every dot comes back to the host.
  void cg(const Product& a, int iterations);
  void bicgstab(const Product& a, int iterations);
  /// With modified Gram-Schmidt.
  void gmres(const Product& a, int iterations);

  /// Can be captured. `geam` updates p in one pass, where `scal` and `axpy` take two.
  void cg_with_device_scalars(const Product& a, int iterations, bool use_geam);

 private:
  double* vector(int k) { return vectors_.data() + k * stride_; }
  void start(double* r);
  void multiply(const Product& a, const double* in, double* out) const;
  double dot(const double* u, const double* v) const;
  void axpy(double alpha, const double* u, double* v) const;
  void scale(double alpha, double* u) const;
  void copy(const double* from, double* to) const;

  DeviceSpan<const double> b_;
  DeviceSpan<double> x_;
  Stream stream_;
  int n_;
  std::size_t stride_;
  DeviceBuffer<double> vectors_;
  DeviceBuffer<double> scalars_;
  Cublas host_scalars_;
  Cublas device_scalars_;
};

}  // namespace tamis::bench
